"""Real texts set in small pages whose class names say nothing, around one trap each.

Real sites name their parts, and the trees would lean on those names. These pages teach the shapes alone.
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from training.hygiene.corpus import FOLDS
from training.hygiene.frame import Frame
from training.hygiene.gold import Row
from training.hygiene.stock import Stock, read_notices

TRAPS = (
    "plain", "plain", "lead_apart", "ad_split", "ad_split", "second_story", "second_story", "comments",
    "comments", "live", "live", "inserts", "inserts", "table", "box_after", "dialog", "paywall", "paywall",
    "listing", "listing", "wall", "wall", "wall", "long", "comments", "interview", "boxed_ending",
    "boxed_ending",
)  # fmt: skip
_JSON_LD = '<script type="application/ld+json">{}</script>'
# The model-written portals are few, and in our first users' languages.
_PAGES_A_WRITTEN_STORY = 2


def recomposed_pages(all_stocks: list[Stock], traps: tuple[str, ...] = TRAPS, seed: int = 0) -> Iterator[Row]:
    notices = read_notices()
    groups = defaultdict(list)
    for stock in all_stocks:
        groups[stock.group].append(stock)
    for (lang, fold), stocks in groups.items():
        for stock in stocks if len(stocks) > 2 else ():
            others = [other for other in stocks if other.title != stock.title]
            for copy in range(_PAGES_A_WRITTEN_STORY if stock.example.is_written else 1):
                random = Random(f"{stock.example.row['id']} {copy + seed * _PAGES_A_WRITTEN_STORY}")
                trap = random.choice(traps)
                own = notices.get((trap, lang), [])
                if trap != "wall":
                    # Those that this fold's word table never read, as it will not have read a real page's.
                    own = own[fold::FOLDS]
                if others and (own or trap not in ("wall", "paywall", "promotion")):
                    yield _Page(random, stock, others, own).row(trap)


class _Page(Frame):
    def _plain(self) -> str:
        first, rest = self._paragraphs[:2], self._paragraphs[2:]
        body = self._kept(first)
        if rest and self._random.random() < 0.4:
            items = [" ".join(text.split()[:7]) for text in self._stock.paragraphs[-3:]]
            body += (
                self._kept(items[:1], "h2")
                if self._random.random() < 0.5
                else f"<ul>{self._kept(items, 'li')}</ul>"
            )
        return self._article(body + self._kept(rest), after=self._cards(3) * (self._random.random() < 0.3))

    def _newsroom(self) -> str:
        """The title and the first heading name the section, and the headline is a lower heading."""
        level, headline, self._title = self._random.choice("234"), self._title, self._label()
        story = self._article(self._kept(self._paragraphs), heading=f"<h{level}>{headline}</h{level}>")
        return self._maybe("banner", f"<h1>{self._title}</h1>") + story

    def _long(self) -> str:
        """A transcript or a log: paragraph after paragraph, all alike."""
        texts = self._paragraphs[: self._random.choice((1, 8))]
        numbers = range(self._random.choice((6, 40, 400)))
        return self._article(self._kept([texts[n % len(texts)].replace(" ", f" {n} ", 1) for n in numbers]))

    def _lead_apart(self) -> str:
        lead = self._box("lead", self._kept(self._paragraphs[:1]))
        between = self._random.choice(("", self._ad(), self._figure()))
        return self._article(self._kept(self._paragraphs[1:]), lead + between)

    def _ad(self) -> str:
        return self._box("ad", self._stock.labels[-1] * (len(self._title) % 3 > 0), "div", "aside")

    def _figure(self) -> str:
        return (
            f'<figure><img src="/a.jpg"><figcaption>{self._stock.paragraphs[-1][:70]}</figcaption></figure>'
        )

    def _ad_split(self) -> str:
        texts, step = self._paragraphs, self._random.randint(2, 3)
        last = " ".join(self._stock.paragraphs[-1].split()[: self._random.randint(4, 14)]).rstrip(",.") + "."
        parts = [*(texts[start : start + step] for start in range(0, len(texts), step)), [last]]
        boxes = [self._maybe("outer", self._box("body", self._kept(part)), 0.3) for part in parts]
        for level in range(self._random.choice((0, 0, 1, 3))):
            boxes = [self._box(f"wrap{level}", box) if self._random.random() < 0.7 else box for box in boxes]
        return self._box("story", f"<h1>{self._title}</h1>{self._ad().join(boxes)}", self._story_tag)

    def _second_story(self) -> str:
        first, other = self._article(self._kept(self._paragraphs)), self._other()
        body = "".join(f"<p>{text}</p>" for text in self._story(other, self._random.randint(3, 9)))
        level = self._random.choice("112") if self._story_tag == "article" else "1"
        second = self._article(body, heading=f"<h{level}>{other.title}</h{level}>")
        return first + self._maybe("next", f"<p>{self._label()}</p>" * (self._random.random() < 0.3) + second)

    def _comments(self) -> str:
        random, entries = self._random, []
        name = random.choice(("b", "span", "cite"))
        has_time, has_reply, reply = random.random() < 0.6, random.random() < 0.5, self._link(self._label())
        for _ in range(random.randint(2, 9)):
            who = self._box(
                "who",
                f"<{name}>{self._label()}</{name}> {self._time() * has_time}",
                "div",
                "p",
                "header",
                "span",
            )
            texts = random.sample(self._other().paragraphs, random.choice((1, 1, 1, 2)))
            said = self._maybe("said", "".join(f"<p>{text}</p>" for text in texts))
            entries.append(self._box("comment", who + said + reply * has_reply, "div", "li", "article"))
        thread = self._box("thread", f"<h3>{self._label()}</h3>{self._maybe('entries', ''.join(entries))}")
        if random.random() < 0.4:  # A story that is far shorter than its comments.
            self._paragraphs = [
                " ".join(text.split()[:14]).rstrip(",.") + "." for text in self._paragraphs[:3]
            ]
        body = self._kept(self._paragraphs)
        return self._article(body, after=thread) if random.random() < 0.35 else self._article(body) + thread

    def _interview(self) -> str:
        random, intro = self._random, self._kept(self._paragraphs[:2])
        tag, is_boxed, turns = random.choice(("h3", "h4", "p", "dt")), random.random() < 0.7, []
        for text in self._stock.paragraphs[2 : random.randint(5, 9)]:
            words = text.split()
            question = " ".join(words[: random.randint(2, 9)]).rstrip(",.:") + "?"
            reply = " ".join(words[-random.randint(1, 5) :]).capitalize()
            turn = self._maybe("question", self._kept([question], tag))
            turn += self._maybe("answer", self._kept([random.choice((text, reply))]), 0.7)
            turns.append(self._box("turn", turn) if is_boxed else turn)
        half = random.randint(1, len(turns))
        rest = self._ad() + self._box("body", "".join(turns[half:]))
        return self._article(intro + "".join(turns[:half]), after=rest)

    def _boxed_ending(self) -> str:
        """A box after the body, with either more of the story or the site's own text."""
        random, body = self._random, self._kept(self._paragraphs)
        if random.random() < 0.5 and (rest := self._stock.paragraphs[len(self._paragraphs) :]):
            heading = " ".join(rest[-1].split()[:2]).rstrip(",.")
            inner = self._kept([heading], "h3") + self._maybe("text", self._kept(rest[:2]))
        else:
            inner = f"<h3>{self._label()}</h3>" + self._maybe("text", f"<p>{self._boilerplate()}</p>")
        return self._article(body, after=self._ad() * (random.random() < 0.5) + self._box("ending", inner))

    def _live(self) -> str:
        random, entries = self._random, []
        self._head = _JSON_LD.format('{"@type": "LiveBlogPosting"}') * (random.random() < 0.7)
        intro = self._kept(self._paragraphs[:1]) if random.random() < 0.7 else ""
        has_titles, share = random.random() < 0.7, self._link(self._label()) * (random.random() < 0.6)
        for text in self._story(self._stock, 12)[1:]:
            time = self._time()
            self._gold.append(time[6:11])
            top = time + (
                self._kept([" ".join(text.split()[-random.randint(2, 7) :]).rstrip(".")], "h3")
                if has_titles
                else ""
            )
            entry = self._box("when", top, "header", "div") + self._maybe("said", self._kept([text]))
            entries.append(
                self._maybe(
                    "wrap",
                    self._box(
                        "entry", entry + self._box("share", share, "footer", "div"), "article", "div", "li"
                    ),
                    0.3,
                )
            )
        return self._maybe("story", f"<h1>{self._title}</h1>{intro}{self._box('feed', ''.join(entries))}")

    def _inserts(self) -> str:
        parts = [self._kept([text]) for text in self._paragraphs]
        for _ in range(self._random.randint(1, 3)):
            link, label = self._link(self._other().title), self._label()
            insert = self._random.choice((
                f"<p><strong>{label}:</strong> {link}</p>",
                f"<p><b>{self._random.choice('+>»')} {link}</b></p>",
                f"<p>{label}: {link}</p>",
                self._box("more", f"<h4>{label}</h4><ul><li>{link}</li></ul>", "div", "aside"),
                self._figure(), self._ad(),
            ))  # fmt: skip
            parts.insert(self._random.randint(1, len(parts)), insert)
        return self._article("".join(parts))

    def _table(self) -> str:
        random, width = self._random, self._random.randint(2, 4)
        words = [word for word in " ".join(self._stock.paragraphs).split() if word.isalpha()] or ["A"]
        rows = [random.choices(words, k=width)]
        rows += [
            [random.choice(words), *(f"{random.uniform(0, 99):.1f}" for _ in range(width - 1))]
            for _ in range(4)
        ]
        first = self._kept(self._paragraphs[:2])
        self._gold += map(" ".join, rows)
        table = "".join(
            "<tr>" + "".join(f"<t{'dh'[not n]}>{cell}" for cell in row) for n, row in enumerate(rows)
        )
        return self._article(
            first + self._maybe("table", f"<table>{table}</table>") + self._kept(self._paragraphs[2:])
        )

    def _box_after(self) -> str:
        box = self._notice([self._label(), self._boilerplate(), self._label(), self._label()], 3)
        return self._article(self._kept(self._paragraphs)) + box

    def _dialog(self) -> str:
        texts = self._stock.consent[:3] or [self._boilerplate(), self._boilerplate()]
        dialog = self._notice([self._label(), *texts, self._label(), self._label()], 2)
        return f'<div aria-hidden="true">{self._plain()}</div><div role="dialog">{dialog}</div>'

    def _paywall(self) -> str:
        random = self._random
        texts = self._paragraphs[: random.choice((1, 1, 2, 2, 3, 3, 4, 5))]
        if random.random() < 0.3:
            texts[-1] = texts[-1][:-20].rpartition(" ")[0] + random.choice(("…", "..."))
        locked = _JSON_LD.format('{"@type": "NewsArticle", "isAccessibleForFree": false}')
        self._head = locked * (random.random() < 0.35)
        return self._before_a_notice(texts)

    def _promotion(self) -> str:
        """A whole article, however short, before a box that asks for something."""
        return self._before_a_notice(self._paragraphs)

    def _before_a_notice(self, texts: list[str]) -> str:
        random = self._random
        heading, pitch, *buttons = random.choice(self._notices)
        pitches = [pitch, random.choice(self._notices)[1]][: random.choice((0, 1, 1, 1, 2))]
        box, body = self._notice([heading, *pitches, *buttons], random.randint(2, 3)), self._kept(texts)
        if random.random() < 0.25:  # Set as the article's own paragraphs.
            lines = "".join(f"<p>{text}</p>" for text in pitches)
            return self._article(
                body + f"<p><b>{heading}</b></p>" * (not lines or random.random() < 0.6) + lines
            )
        return self._article(body + box) if random.random() < 0.5 else self._article(body, after=box)

    def _listing(self) -> str:
        self._title = self._label()
        return f"<h1>{self._title}</h1>{self._cards(self._random.randint(3, 12))}{self._link(self._label())}"

    def _flat_listing(self) -> str:
        """Links to stories and their first paragraphs, with no box around each pair."""
        self._title, form = (
            self._label(),
            self._random.choice(("<p><b>{}</b></p>", "<h3>{}</h3>", "<p>{}</p>")),
        )
        stories = (self._other() for _ in range(self._random.randint(4, 10)))
        items = (f"{form.format(self._link(each.title))}<p>{each.paragraphs[0]}</p>" for each in stories)
        return f"<h1>{self._title}</h1>{''.join(items)}"

    def _wall(self) -> str:
        notice = self._random.choice(self._notices)
        consent = [text for stock in (self._stock, *self._others) for text in stock.consent]
        if len(consent) > 3 and self._random.random() < 0.6:
            notice = [
                self._notices[0][0],
                *self._random.sample(consent, self._random.randint(1, 4)),
                *notice[-2:],
            ]
        self._title = notice[0] if self._random.random() < 0.7 else self._label()
        self._head = '<meta name="robots" content="noindex">' * (self._random.random() < 0.3)
        return self._notice(notice, self._random.choice((1, 1, 2)))
