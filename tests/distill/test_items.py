import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apura.distill.formats import Channel, documents
from apura.distill.items import packed, split

PIECES = [
    "Word",
    "word",
    " ",
    ". ",
    "?",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "- ",
    "# ",
    "é",
    "中",
    "😀",
    "1",
    ",",
    "\x0c",
    "\u2028",
]


def texts(source, **options):
    return [sentence.text[:-1] for sentence in split(source, **options)]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_plain_text_loses_no_letter_and_every_quote_is_in_place(text):
    found = [sentence for item in packed(split(text)) for sentence in item]
    assert all(text[each.start :].startswith(each.quote) for each in found)
    assert [c for each in found for c in each.text if c.isalnum()] == [c for c in text if c.isalnum()]


@given(
    st.lists(st.sampled_from([*PIECES, "```", "---", "a: b", "**", "[", "](u)", "<b>"]), max_size=40).map(
        "".join
    )
)
def test_markdown_quotes_are_in_place(text):
    assert all(text[each.start :].startswith(each.quote) for each in split(text, is_markdown=True))


def test_markdown_is_read_as_it_is_shown():
    source = "---\nkey: value\n---\n# Top\n\n- See [the **deal**](http://a.example/?b) now.\n\n```\ncode\n```"
    assert texts(source, is_markdown=True) == ["Top", "See the deal now."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Acme will buy a\nrival from\nGlobex. It said so.",
            ["Acme will buy a rival from Globex.", "It said so."],
        ),
        ("Acme buys rival\nGlobex cuts jobs", ["Acme buys rival", "Globex cuts jobs"]),
        ("ana: sales rose\nrui: costs too", ["ana: sales rose", "rui: costs too"]),
    ],
)
def test_wrapped_lines_are_joined_and_others_are_not(source, expected):
    assert texts(source) == expected


def test_a_transcript_with_no_full_stop_is_cut_at_spaces():
    found = texts("and then we said " * 2000)
    assert max(map(len, found)) < 700
    assert " ".join(found) == ("and then we said " * 2000).strip()


def test_each_record_of_a_nested_export_is_a_document():
    export = {
        "name": "The channel",
        "a/b": [{"id": "m1", "parts": ["One two.", "Three four."]}, {"t": {"x": "Five six."}}],
    }
    found = [
        [(s.pointer, s.quote) for s in each]
        for each in documents(json.dumps(export).encode(), Channel.JSON, [])
    ]
    assert found == [
        [("/name", "The channel")],
        [("/a~1b/0/parts/0", "One two."), ("/a~1b/0/parts/1", "Three four.")],
        [("/a~1b/1/t/x", "Five six.")],
    ]
