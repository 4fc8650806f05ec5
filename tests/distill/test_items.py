import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apura.distill.corpus.formats import Channel, documents
from apura.distill.corpus.items import packed, split
from tests.distill.workspace import EXAMPLE

CASES = Path(__file__).parents[1] / "hygiene/cases"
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


def listed(document):
    return list(document.sentences)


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


def test_a_glued_full_stop_ends_a_sentence_and_a_mark_in_a_url_does_not():
    assert texts("Acme cut its prices.Globex is at https://a.example/#!/news?Page=2 now.") == [
        "Acme cut its prices.",
        "Globex is at https://a.example/#!/news?Page=2 now.",
    ]


def test_an_image_leaves_no_markup():
    assert texts("![The mine](https://a.example/mine.jpg)", is_markdown=True) == []


def test_emphasis_over_several_sentences_leaves_no_mark():
    assert texts("*Sales rose. Costs fell.* So **it said. Then** it left.", is_markdown=True) == [
        "Sales rose.",
        "Costs fell.",
        "So it said.",
        "Then it left.",
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            'AT&amp;T bought <a href="/x?a>b">Lumeq</a>\r\n  for &euro;4&nbsp;million.',
            "AT&T bought Lumeq for €4 million.",
        ),
        ("&ldquo;Sales &lt; costs&rdquo;<!-- a note -->, said <b>Acme</b>.", "“Sales < costs”, said Acme."),
        ("Sales < costs at AT&T, it said.", "Sales < costs at AT&T, it said."),
        ("新工場を<ruby>建設<rt>けんせつ</rt></ruby>する。", "新工場を建設する。"),
        ("Helio Bank <svg><title>icon</title></svg> was fined today.", "Helio Bank was fined today."),
        ("Helio Bank <span hidden>(ad)</span>was fined today.", "Helio Bank was fined today."),
        ("Helio Bank<![odd]><!--> was <!-- a --!>fined today.", "Helio Bank was fined today."),
    ],
)
@pytest.mark.parametrize("channel", [Channel.HTML, Channel.JSON])
def test_a_quote_from_html_is_a_stretch_of_its_source(source, shown, channel):
    html = f"<p>😀 It opens.</p>\n<script>let a = {json.dumps(shown)}</script><p>{source}</p><p>It ends.</p>"
    data = html if channel is Channel.HTML else json.dumps({"content": html})
    [[_, found, _]] = map(listed, documents(data.encode(), channel, []))
    assert (found.text[:-1], found.quote, found.start) == (shown, source, html.rindex(source))


def test_a_sentence_that_cleaning_mended_is_quoted_as_the_page_has_it():
    page = (EXAMPLE / "news/lumeq-sold.html").read_text(encoding="utf-8")
    page = page.replace("Its founders", "Lumeqâ€™s foun&shy;ders")
    [[*_, last]] = map(listed, documents(page.encode(), Channel.HTML, []))
    assert last.text.startswith("Lumeq’s foun")
    assert last.quote == "Lumeqâ€™s foun&shy;ders will stay on until the end of the year."
    assert page[last.start :].startswith(last.quote)


def test_a_body_that_only_metadata_holds_is_quoted_from_there():
    page = (CASES / "jsonld-only-body/page.html").read_text(encoding="utf-8")
    faults = []
    [found] = map(listed, documents(page.encode(), Channel.HTML, faults))
    assert (len(found) > 3, faults) == (True, [])
    assert all(page[each.start :].startswith(each.quote) for each in found)


def test_a_record_without_text_does_not_end_its_file():
    records = [{"body": "<p><img src='a.png'></p>"}, {"body": "<p>It goes on.</p>"}]
    found = documents(json.dumps(records).encode(), Channel.JSON, [])
    assert [each.quote for document in found for each in document.sentences] == ["It goes on."]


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
        [(s.pointer, s.quote) for s in each.sentences]
        for each in documents(json.dumps(export).encode(), Channel.JSON, [])
    ]
    assert found == [
        [("/name", "The channel")],
        [("/a~1b/0/parts/0", "One two."), ("/a~1b/0/parts/1", "Three four.")],
        [("/a~1b/1/t/x", "Five six.")],
    ]
