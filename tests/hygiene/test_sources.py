"""Every shape of every extractor's output, and how several sources combine."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apura.contracts.errors import ApuraError, ErrorCode
from apura.hygiene.clean import clean
from apura.hygiene.evidence import block_evidence
from apura.hygiene.parse.overlap import Stream
from apura.ops.grounding import input_differences

URL = "https://news.example/a"
TITLE = "Tessel buys its oldest rival"
BODY = [
    "Tessel Foods agreed on Friday to buy Marrow Mills for 210 million euros, ending a long rivalry.",
    "The two bakers together will supply about a third of the bread sold in the country's shops.",
    "Unions said that they had been promised no closures for three years, but had nothing yet in writing.",
    "The competition authority is expected to open an inquiry, which could delay the deal until next autumn.",
    "Shares in Tessel closed two per cent lower, as investors worried about the debt that it is taking on.",
]
PROMOTION = "Sign up for our newsletter and get the latest news in your inbox. Click here to subscribe."
HTML = "".join(f"<p>{text}</p>" for text in BODY)
FRONT = f"---\ntitle: {TITLE}\nurl: {URL}\n---\n"
LINES, PARAGRAPHS = "\n".join(BODY), "\n\n".join(BODY)
PAGE = (
    f"<title>{TITLE}</title><nav><a href=/>Home</a></nav><article><h1>{TITLE}</h1>{HTML}</article>"
    f"<footer><p>{PROMOTION}</p></footer>"
)


def cleaned(selected, **members):
    return clean({"url": URL, "selected_extractor": selected, **members})


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("trafilatura", {"title": TITLE, "text": f"{TITLE}\n{LINES}", "comments": PROMOTION}),
        ("trafilatura", json.dumps({"text": LINES, "comments": ""})),
        ("trafilatura", {"text": None, "raw_text": LINES}),
        ("trafilatura", LINES),
        ("trafilatura", (FRONT + LINES).replace("\n", "\r\n")),
        ("trafilatura", FRONT + PARAGRAPHS),
        (
            "trafilatura",
            f"<doc title='{TITLE}'><main>{HTML}</main><comments><p>{BODY[0][::-1]}</p></comments></doc>",
        ),
        (
            "trafilatura",
            f"<html><head><meta name='title' content='{TITLE}'/></head><body>{HTML}</body></html>",
        ),
        ("newspaper4k", {"title": TITLE, "text": PARAGRAPHS, "summary": PROMOTION}),
        ("newspaper4k", json.dumps({"text": PARAGRAPHS})),
        ("readability", {"title": "[no-title]", "author": "[no-author]", "summary": f"<div>{HTML}</div>"}),
        ("readability", {"content": f"<div class=page>{HTML}</div>", "textContent": "".join(BODY)}),
        ("readability", f"<html><body id='readabilityBody'>{HTML}</body></html>"),
    ],
)
def test_each_shape_gives_the_same_text(source, output):
    result = cleaned(source, **{source: output})
    assert result.text == PARAGRAPHS
    assert {block.source for block in result.blocks} == {source}
    assert result.verdict == "article"


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("trafilatura", {"title": TITLE, "text": ""}),
        ("trafilatura", {"text": ["not", "text"]}),
        ("trafilatura", "<doc><main/><comments/></doc>"),
        ("trafilatura", FRONT),
        ("trafilatura", "null"),
        ("newspaper4k", {"title": TITLE, "text": " \n", "summary": PROMOTION}),
        ("readability", {"title": "[no-title]", "summary": "<html><body><div></div></body></html>"}),
        ("readability", {"content": None, "textContent": None}),
    ],
)
def test_an_empty_selection_is_never_substituted(source, output):
    with pytest.raises(ApuraError) as error:
        cleaned(source, html=PAGE, **{source: output})
    assert error.value.code is ErrorCode.EXTRACTOR_EMPTY


def records(output):
    return [(block.kind, block.text) for block in cleaned("trafilatura", trafilatura=output).candidates]


def test_trafilaturas_text_has_markers_but_is_not_markdown():
    text = "*a* <b> [c](https://b.example/c_(d)) [e](f)\n- g\n"
    text += "| h \\| i | j |\n|---|---|\n| k | l |\n![m](/m.jpg)"
    assert records({"text": text}) == [
        ("paragraph", "*a* <b> c [e](f)"),
        ("paragraph", "g"),
        ("row", "h | i\tj"),
        ("row", "k\tl"),
        ("image", "m"),
    ]


def test_trafilaturas_markdown_and_xml_keep_their_structure():
    markdown = "## a\n\n**b** `c`\n\n| d | e |\n| f | g |\n\n```\nh\n```"
    xml = (
        '<doc><main><head rend="h2">a</head><p><hi rend="#b">b</hi><code>c</code></p><table><row>'
        "<cell>d</cell><cell>e</cell></row><row><cell>f</cell><cell>g</cell></row></table>"
        "<code>h</code></main></doc>"
    )
    expected = [("heading", "a"), ("paragraph", "b c"), ("row", "d\te"), ("row", "f\tg"), ("code", "h")]
    assert records(markdown) == records(xml) == expected


def test_xml_entities_are_not_expanded():
    xml = '<?xml version="1.0"?><!DOCTYPE doc [<!ENTITY a "boom">]><doc><main><p>&a;</p></main></doc>'
    assert "&a;" in records(xml)[0][1]


@pytest.mark.parametrize(
    "witnesses",
    [{"html": PAGE}, {"trafilatura": {"text": LINES}, "readability": {"summary": HTML}}],
    ids=["page", "extractors"],
)
def test_others_restore_what_was_lost_and_veto_what_was_wrongly_kept(witnesses):
    result = cleaned(
        "newspaper4k", newspaper4k={"text": "\n\n".join([*BODY[:2], *BODY[3:], PROMOTION])}, **witnesses
    )
    assert result.text == PARAGRAPHS
    by_text = {block.text: block for block in result.candidates}
    assert by_text[BODY[0]].source == "newspaper4k"
    assert len(by_text[BODY[0]].also_in) == len(witnesses)
    assert (by_text[BODY[2]].reason, by_text[PROMOTION].reason) == ("restored", "vetoed")
    assert by_text[BODY[2]].source in ("page", "readability")


def test_restored_text_that_opens_another_source_goes_before_what_they_share():
    others = {"readability": {"summary": "".join(f"<p>{text}</p>" for text in BODY[2:])}}
    own = {"text": "\n".join([*BODY[:2], *BODY[3:]])}
    assert [block.text for block in cleaned("trafilatura", trafilatura=own, **others).candidates] == BODY


def test_a_source_with_nothing_in_common_goes_last():
    result = cleaned("trafilatura", trafilatura={"text": LINES}, newspaper4k={"text": PROMOTION})
    assert [block.text for block in result.candidates] == [*BODY, PROMOTION]


def test_a_subheading_is_restored_though_a_paragraph_has_its_words():
    heading = "No closures for three years"
    summary = HTML.replace("<p>Unions", f"<h2>{heading}</h2><p>Unions")
    result = cleaned("newspaper4k", newspaper4k={"text": PARAGRAPHS}, readability={"summary": summary})
    assert [block.text for block in result.candidates] == [*BODY[:2], heading, *BODY[2:]]


def test_mojibake_that_the_selected_extractor_cut_is_repaired_from_another():
    right = PARAGRAPHS.replace("'", "’")
    garbled = right.encode().decode("latin-1")
    article = {
        "selected_extractor": "trafilatura",
        "trafilatura": {"text": garbled.replace("\x80\x99", "")},
        "newspaper4k": {"text": garbled},
    }
    result = clean(article)
    assert result.text == right
    assert list(input_differences(block_evidence(result), article)) == []


def test_the_selected_order_and_wording_win():
    own = [BODY[1], BODY[0].replace("Friday", "Thursday"), *BODY[2:]]
    assert cleaned("trafilatura", trafilatura={"text": "\n".join(own)}, html=PAGE).text == "\n\n".join(own)


def test_plain_text_gets_its_links_back_from_the_page():
    page = PAGE.replace("Unions", "<a href=/unions>Unions</a>")
    assert (
        "[Unions](https://news.example/unions)"
        in cleaned("newspaper4k", newspaper4k={"text": PARAGRAPHS}, html=page).markdown
    )


@pytest.mark.parametrize(
    ("head", "given", "url"),
    [
        (f'<LINK REL="Canonical" HREF="{URL}">', None, URL),
        (f'<link rel=canonical href="/a"><meta property="og:url" content=" {URL} ">', None, URL),
        ('<link rel=canonical href="https://b.example/">', URL, URL),
        ('<link rel=canonical href="javascript:x"><meta property="og:url" content="https://">', None, None),
    ],
)
def test_a_saved_page_has_the_url_that_it_declares(head, given, url):
    result = cleaned("page", url=given, html=head + PAGE.replace("Unions", "<a href=/unions>Unions</a>"))
    assert result.url == url
    assert ("(https://news.example/unions)" in result.markdown) == bool(url)


def test_an_extractor_may_declare_the_url():
    assert cleaned("trafilatura", url=None, trafilatura={"text": LINES, "source": URL}).url == URL


def test_a_page_that_lacks_the_selected_text_is_no_witness():
    result = cleaned(
        "trafilatura", trafilatura={"text": LINES}, html="<h1>Access denied</h1><p>Enable cookies."
    )
    assert (result.verdict, result.text) == ("article", PARAGRAPHS)


def test_a_page_with_nothing_but_json_ld_gives_its_declared_body():
    data = json.dumps({"@type": "NewsArticle", "headline": TITLE, "articleBody": HTML}).replace("</", "<\\/")
    assert cleaned("page", html=f"<script type='application/ld+json'>{data}</script>").text == PARAGRAPHS


lines = st.lists(st.text("ab字 .", max_size=40), min_size=1, max_size=8)


@given(lines, lines)
def test_text_is_found_in_any_source_that_holds_it(own, other):
    shares, homes = Stream(own).find_in(Stream([*other, *(text.upper() for text in own)]))
    for text, share, home in zip(own, shares, homes, strict=True):
        assert share == bool(text.strip(" ."))
        assert (0 <= home < len(own) + len(other)) == bool(share)


def test_a_drop_cap_on_the_page_beside_an_extractors_text():
    rest = "ineradora anunciou nesta terça-feira que vai reabrir a mina, fechada desde o ano passado."
    node = f'{{"@type": "NewsArticle", "articleBody": "M{rest}"}}'
    html = f'<script type="application/ld+json">{node}</script><article><div>M</div><p>{rest}</p></article>'
    article = {"selected_extractor": "trafilatura", "trafilatura": {"text": f"M{rest}"}, "html": html}
    assert clean(article).text == f"M{rest}"
