"""A story set in a layout, with the traps that portals put in and around it."""

from html import escape
from itertools import pairwise

from training.portals.grammar import Grammar
from training.portals.stories import Block, Story, block

INSERTS = ("related_box", "related_line", "promotion", "figure", "newsletter_box")


def article(page: Grammar, story: Story, other: Story, kind: str) -> tuple[str, str]:
    """The markup of the page's main column, and its gold body."""
    blocks = [block(page, line) for line in _lines(page, story, kind)]
    body = _containers(page, _with_inserts(page, blocks, kind), kind)
    if kind == "paywall":
        body += page.draw("paywall")
    elif kind == "subscription_box":
        body += page.draw("support_box")
    standfirst = page.rng.random() < 0.7
    main = _main(page, story, body, standfirst)
    gold = [story.standfirst] if standfirst and "standfirst" in page.shown else []
    if kind == "second_story":
        second = "\n".join(block(page, line).html for line in other.lines)
        writer, date, iso = page.draw("person"), page.facts["earlier"], page.facts["iso_earlier"]
        page.facts |= {"authors": writer, "author": writer, "date": date, "modified": date, "iso": iso}
        main += page.draw("next_story", text=_main(page, other, page.draw("chunk", text=second), standfirst))
    elif kind == "long_comments":
        main += page.draw("long_comments")
    return main, "\n\n".join(gold + [each.gold for each in blocks])


def _main(page: Grammar, story: Story, body: str, standfirst: bool) -> str:
    summary = escape(story.standfirst) if standfirst else ""
    return page.draw("article", headline=escape(story.title), standfirst=summary, body=body)


def _lines(page: Grammar, story: Story, kind: str) -> list[str]:
    if kind == "paywall":
        lines = story.lines[: page.rng.choice((1, 1, 2, 2, 3))]
        lines = [line for line in lines if not line.startswith("# ")]
        if page.rng.random() < 0.4 and "[" not in lines[-1]:
            words = lines[-1].split()
            lines[-1] = " ".join(words[: len(words) * 2 // 3]) + page.rng.choice(("...", "…"))
        return lines
    if kind == "tiny" and not story.live:
        return [line for line in story.lines if line[0] not in "#-|" and not line.endswith(":")][:3]
    return story.lines


def _with_inserts(page: Grammar, blocks: list[Block], kind: str) -> list[str]:
    markup = [each.html for each in blocks]
    count = page.rng.randint(0, 1 + len(blocks) // 3) if kind not in ("plain", "tiny") else 0
    for name in page.rng.choices(INSERTS, k=count) + [kind] * (kind in INSERTS):
        markup.insert(page.rng.randint(1, len(markup)), page.draw(name))
    if kind != "plain" and page.rng.random() < 0.25:
        markup.append(page.draw("sign_off"))
    return markup


def _containers(page: Grammar, markup: list[str], kind: str) -> str:
    if kind == "lead_apart":
        return page.draw("lead", text=markup[0]) + page.draw("chunk", text="\n".join(markup[1:]))
    cuts = {0, len(markup)}
    if kind == "ad_split":
        cuts |= {len(markup) - 1, *range(2, len(markup), page.rng.randint(2, 4))}
    edges = sorted(cuts)
    chunks = [page.draw("chunk", text="\n".join(markup[start:end])) for start, end in pairwise(edges)]
    return chunks[0] + "".join(page.draw("ad") + chunk for chunk in chunks[1:])
