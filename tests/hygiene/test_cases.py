"""Whole pages, one for each kind of fault that users of other extractors report. No model trains on them.

The pages and their expectations are model-written. Checks on text apply to the Markdown once rendered.
"""

import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from apura.hygiene.clean import clean
from apura.sources.prepare import prepare

CASES = sorted(Path(__file__).with_name("cases").iterdir())


def faults(cleaned, expect):
    tree = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(cleaned.markdown))
    text = " ".join(tree.text().split())
    found = {
        "links": [node.attributes["href"] for node in tree.css("a")],
        "images": [node.attributes["src"] for node in tree.css("img")],
        "tags": [node.tag for node in tree.css("*")],
        "must_have": text,
    }
    for key, values in found.items():
        yield from (f"{key} lacks {each!r}" for each in expect.get(key, ()) if each not in values)
    yield from (f"holds {each!r}" for each in expect.get("must_not", ()) if each in text)
    yield from (f"not once: {each!r}" for each in expect.get("once", ()) if text.count(each) != 1)
    for key in ("title", "date", "authors", "verdict"):
        value = cleaned.date and cleaned.date[:10] if key == "date" else getattr(cleaned, key)
        if value != expect.get(key, value):
            yield f"{key} is {value!r}"
    if (cleaned.verdict != "not_article") != expect.get("is_article", True):
        yield f"the verdict is {cleaned.verdict}"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    expect = json.loads((case / "expect.json").read_bytes())
    cleaned = clean(prepare((case / "page.html").read_bytes(), expect["url"]))
    assert list(faults(cleaned, expect)) == []
