// Everything is in the HTML already; this only filters it, pages it and goes back.
for (const section of document.querySelectorAll(".entity")) {
  const form = section.querySelector(".filters");
  for (const listing of section.querySelectorAll(".listing")) {
    const page = Number(listing.dataset.shown);
    const more = listing.querySelector(".more");
    let shown = page;

    const draw = () => {
      const { since, until, ...labels } = Object.fromEntries(new FormData(form));
      const wanted = Object.entries(labels).filter(([, value]) => value);
      const matches = ({ dataset }) =>
        (!since || dataset.day >= since) &&
        (!until || dataset.day <= until) &&
        wanted.every(([name, value]) => dataset[name] === value);
      let count = 0;
      for (const item of listing.querySelector(".rows").children) {
        const found = [...item.getElementsByTagName("article")].map(matches);
        item.hidden = !found.includes(true) || ++count > shown;
        // A story that matches only through a copy shows that copy.
        if (!item.hidden && found.length > 1) item.querySelector("details").open = !found[0];
      }
      listing.querySelector("output").value = count.toLocaleString(document.documentElement.lang);
      more.hidden = count <= shown;
    };
    const show = (count) => {
      shown = count;
      draw();
    };

    form.addEventListener("input", () => show(page));
    more.addEventListener("click", () => show(shown + 4 * page));
    addEventListener("pageshow", draw);
    addEventListener("beforeprint", () => listing.closest(".rejected") || show(Infinity));
    addEventListener("afterprint", () => show(page));
  }
}

for (const link of document.querySelectorAll(".evidence .back")) {
  link.addEventListener("click", (event) => {
    if (history.length < 2) return;
    event.preventDefault();
    history.back();
  });
}
