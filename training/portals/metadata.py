"""Dates and authors as a page shows them, and as its head declares them."""

import json
from datetime import datetime, timedelta

from training.portals.grammar import Grammar


def set_dates(page: Grammar) -> datetime:
    """Gives the page its publication date, which is returned, and the dates that compete with it."""
    rng = page.rng
    published = datetime(2018, 1, 1, 6) + timedelta(days=rng.randrange(3000), minutes=rng.randrange(840))
    modified = published + timedelta(days=rng.choice((0, 0, 1, 2, 40)), minutes=rng.randrange(170))
    today = modified + timedelta(days=rng.choice((0, 1, 3, 25, 300)))
    earlier = published - timedelta(days=rng.randint(1, 6))
    style = rng.choice(page.rules["date_format"])

    def written(moment: datetime) -> str:
        return moment.strftime(style.replace("%B", page.rules["month"][moment.month - 1]))

    page.rules["other_date"] = [written(today - timedelta(hours=rng.randrange(400))) for _ in range(12)]
    page.facts |= {
        "date": written(published),
        "modified": written(modified),
        "earlier": written(earlier),
        "iso_earlier": f"{earlier.isoformat()}-03:00",
        "today": written(today.replace(hour=rng.randrange(24))),
        "year": str(today.year),
        "iso": f"{published.isoformat()}-03:00",
        "iso_modified": f"{modified.isoformat()}-03:00",
    }
    return published


def set_authors(page: Grammar) -> list[str]:
    """One or two people, or nobody when the newsroom signs."""
    authors = [page.draw("person") for _ in range(page.rng.choice((0, 1, 1, 1, 1, 2)))]
    links = [page.draw("author_link", text=name) for name in authors]
    page.facts["authors"] = f" {page.draw('and')} ".join(links) or page.draw("newsroom")
    page.facts["author"] = ", ".join(authors) or page.facts["outlet"]
    return authors


def json_ld(page: Grammar, title: str, authors: list[str], free: bool | None) -> str:
    outlet = {"@type": "Organization", "name": page.facts["outlet"]}
    data: dict[str, object] = {
        "@type": page.rng.choice(("NewsArticle", "NewsArticle", "Article")),
        "headline": title + page.rng.choice(("", "", "", f" - {outlet['name']}")),
        "datePublished": page.draw("iso"),
        "dateModified": page.draw("iso_modified"),
        "author": [{"@type": "Person", "name": name} for name in authors] or outlet,
        "publisher": outlet,
    }
    if free is not None:
        data["isAccessibleForFree"] = page.rng.choice((free, str(free)))
    if page.rng.random() < 0.3:
        data = {"@graph": [{"@type": "WebSite", "name": outlet["name"]}, data]}
    text = json.dumps({"@context": "https://schema.org"} | data, ensure_ascii=False)
    return f'<script type="application/ld+json">{text}</script>'
