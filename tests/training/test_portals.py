from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from training.portals import pages


def squeezed(text):
    return "".join(text.split())


def test_pages_are_seeded_and_show_their_gold_in_order():
    rows = list(pages(1))
    assert rows == list(pages(1))
    assert rows[0] != next(pages(2))
    assert len({row["id"] for row in rows}) == len(rows)
    verdicts = Counter(row["verdict"] for row in rows)
    assert verdicts["article"] > verdicts["not_article"] > verdicts["partial"] > 30
    for row in rows:
        assert bool(row["body"]) == (row["verdict"] != "not_article")
        rest = squeezed(LexborHTMLParser(row["html"]).body.text())
        assert all(squeezed(name) in rest for name in row["authors"]), row["id"]
        for line in filter(None, [row["title"], *row["body"].splitlines()]):
            _, found, rest = rest.partition(squeezed(line))
            assert found, (row["id"], line)
