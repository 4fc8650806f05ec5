"""Markup whose plain text would say something other than what the reader sees."""

# ruff: noqa: E501

import pytest

from apura.contracts.blocks import Edit, EditReason
from apura.hygiene.clean import clean
from apura.sources.prepare import prepare
from tests.hygiene.pages import cleaned, page
from tests.hygiene.test_segmenter import layout, texts

CLIPPED = "position: absolute; clip: rect(1px, 1px, 1px, 1px)"
HALF = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
INLINE = [
    ("cut <del>300</del><ins>30</ins> jobs", "cut 30 jobs"),
    ("will <s>not</s> pay <strike><b>all</b></strike>", "will pay"),
    ("will <span style='text-decoration: red line-through'>not</span> pay", "will pay"),
    ("<style>p .old{text-decoration-line:line-through}</style><span class=old>9</span>5 euros", "5 euros"),
    ("see <a href=/x style='text-decoration:line-through'>Acme</a> today", "see Acme today"),
    ("10<sup>6</sup>, 10<sup>−3</sup> and 2<sup>n</sup>", "10⁶, 10⁻³ and 2ⁿ"),
    ("10<sup>1,5</sup> or e<sup>q+1</sup>", "10^(1,5) or e^(q+1)"),
    ("5 m<sup>2</sup> of CO<sub>2</sub>, PM<sub>2.5</sub>", "5 m² of CO₂, PM_(2.5)"),
    ("1<sup>st</sup>, 2<sup>o</sup>, Acme<sup>®</sup>, 2019<sup>[3]</sup>", "1st, 2º, Acme®, 2019[3]"),
    ("in 2019<sup><a href=#n><span class=sr-only>note </span>3</a></sup>.", "in 2019³."),
    ("10<span style='vertical-align:super'>9</span> cells", "10⁹ cells"),
    ("10<sup><span>2<sup>3</sup></span></sup>", "10^(2³)"),
    (f"up 3{HALF} points", "up 3 1/2 points"),
    ("<math>\n<mfrac>\n<mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow>\n<mn>2</mn></mfrac></math>", "(a+1)/2"),
    ("<math><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt><mo>=</mo><mn>2</mn><mi>y</mi></math>", "√(x²)=2y"),
    ("<math><semantics><msub><mi>P</mi><mn>0</mn></msub><annotation>P_0</annotation></semantics></math> up", "P₀ up"),
    (f"a <span><span style='{CLIPPED}'>{HALF}</span><span aria-hidden=true>21</span></span> b", "a 1/2 b"),
    (f"a <mjx-c><mjx-m aria-hidden=true>12</mjx-m><mjx-a>{HALF}</mjx-a></mjx-c> b", "a 1/2 b"),
    ("<a href=/x>Acme<span class=screen-reader-text> (external link)</span></a> said", "Acme said"),
    (f"Acme<span style='{CLIPPED}'> new window</span> said", "Acme said"),
    (f"<style>/* a */ .q1,.q2:not(:focus){{{CLIPPED}}}</style>Acme<i class=q1> new window</i> said", "Acme said"),
    ("<style>.no{display:none}.no.on{display:inline}</style>a <span class='no on'>b</span>", "a b"),
    ("<style>nav .x{display:none}</style><style media=print>.x{display:none}</style>a <b class=x>b</b>", "a b"),
    ("<span style='display:block;float:left'>T</span>he mill", "The mill"),
    ("vai <span class='text-red-600 line-through'>não</span> pagar", "vai pagar"),
    ("de <span role=deletion>300</span><span role=insertion>30</span> vagas", "de 30 vagas"),
    ("<style>mark.old,.x{text-decoration : line-through}</style>a <mark class=old>b</mark> c", "a c"),
    ("<style>[data-old]{text-decoration:line-through}</style>a <span data-old>b</span> c", "a c"),
    ("<style>@media screen{.t{text-decoration:line-through}}</style>a <span class=t>b</span> c", "a c"),
    ("<style>@layer base{.vh{position:absolute!important;left:-10000px}}</style>a<span class=vh> b</span>", "a"),
    ("<style>.lector{clip:rect(0 0 0 0);height:1px;width:1px;overflow:hidden}</style>a<b class=lector> b</b>", "a"),
    ("<style>.ext span{position:absolute;top:-999em}</style><a class=ext href=/x>a<span> b</span></a>", "a"),
    ("a<span style='font-size:0'> b</span> c<span style='display:inline-block;text-indent:-9999px'>d</span>", "a c"),
    ("<span style='font-size:0'><b style='font-size:14px'>a</b></span> b", "a b"),
    ("a<span class='Link_visuallyHidden__x3k'> b</span> <span class='c-link__sr-only'>c</span> d", "a d"),
    ("a <span class='not-sr-only'>b</span> <span class='md:sr-only'>c</span> d", "a b c d"),
    ("<style>.pot{vertical-align:super;font-size:.7em}</style>10<span class=pot>4</span> UFC", "10⁴ UFC"),
    ("10<span style='position:relative;top:-0.5em;font-size:75%'>4</span> UFC", "10⁴ UFC"),
    ("10<span style='font-variant-position:super'>4</span> UFC", "10⁴ UFC"),
    ("R$ 9<sup>,99</sup> and 3<sup>1</sup>&frasl;<sub>2</sub>", "R$ 9^(,99) and 3¹⁄₂"),
    ("6,02 × 10<sup>23</sup> e 10 <sup>-2</sup>", "6,02 × 10²³ e 10 ⁻²"),
    (f"a <span><span style='display:none'>{HALF}</span><img src=/f.svg aria-hidden=true alt=1/2></span> b", "a 1/2 b"),
    ("<math><mo>−</mo><mn>1,5</mn><mo>×</mo><msup><mn>10</mn><mrow><mo>−</mo><mn>3</mn></mrow></msup></math>", "−1,5×10⁻³"),
    ("<span aria-hidden=true><b class=cap>T</b>he</span><span class=sr-only>The</span> mill", "The mill"),
    ("up <span aria-hidden=true>5%</span><span class=sr-only>five per cent</span> today", "up 5% today"),
    ("<ruby>東京<rp>(</rp><rt>とうきょう</rt><rp>)</rp></ruby>で", "東京で"),
]  # fmt: skip


@pytest.mark.parametrize(("html", "expected"), INLINE)
def test_a_sentence_reads_as_it_is_shown(html, expected):
    assert texts(f"<p>{html}</p>") == [expected]
    assert expected in cleaned(page(middle=f"<p>The inspectors wrote this in their report: {html}</p>")).text


def test_struck_out_text_is_left_out_of_cells_items_and_headings():
    html = "<table><tr><th>a<th>b<tr><td><del>300</del>30<td>2</table>"
    assert texts(html) == ["a\tb", "30\t2"]
    text = cleaned(
        page(middle="<ul><li><s>300</s>30 shops have pulled the tins from their shelves.</ul>")
    ).text
    assert "30 shops" in text
    assert "300" not in text


def test_each_difference_from_the_source_is_recorded():
    [block] = layout("<p>cut <del>300</del>30 by 10<sup>2</sup><svg><title>icon</title></svg>.").blocks
    assert block.edits == (
        Edit(3, 3, "300", EditReason.STRUCK_OUT),
        Edit(12, 13, "2", EditReason.NOTATION),
        Edit(13, 13, "icon", EditReason.HIDDEN),
    )


REST = " was closed on Friday, and nobody at the company could say when it would open."


@pytest.mark.parametrize(
    ("html", "start"),
    [
        ("<div class=big>T</div><p>he plant", "The plant"),
        ("<div>“K</div><p>ersley plant", "“Kersley plant"),
        ("<p>A</p><p>nother plant", "Another plant"),
        ("<div>O</div><p>utra fábrica", "Outra fábrica"),
        ("<div>A</div><p>fábrica", "A fábrica"),
        ("<div>I</div><p>think it", "I think it"),
        ("<p><span class=cap>P</span>\nellam", "Pellam"),
        ("<p><span class=cap>O</span> governo", "O governo"),
        ("<p><b>X</b> said it", "X said it"),
        ("<div class=capitular><span>É</span></div><div><p>poca ruim", "Época ruim"),
        ("<span class=letra>L</span><p>a fábrica", "La fábrica"),
        ("<div class=letra>¿Q</div><p>ué planta", "¿Qué planta"),
        ("<div class=cap aria-hidden=true>T</div><p><span class=sr-only>T</span>he plant", "The plant"),
        ("<div class=cap aria-hidden=true>T</div><p>The plant", "The plant"),
        ("<div class=cap>N</div><p><span class=caps>ORLAND MILL</span>", "NORLAND MILL"),
        ("<div>М</div><p>осква", "Москва"),
        ("<p><img src=/t.png alt=T>he plant", "The plant"),
        ("<div><img src=/o.png alt=O></div><p>governo", "O governo"),
        ("<p><img src=/x.png alt=X>NASA", "NASA"),
        ("<p><img src=/x.png alt=X>iPhone", "iPhone"),
    ],
)
def test_a_drop_cap_joins_its_word(html, start):
    assert f"\n{start}{REST}\n" in cleaned(page(middle=f"{html}{REST}</p>")).text


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        (r"<script type=math/tex>a<\sqrt{b}</script>", r"`a<\sqrt{b}`"),
        ("<span class=MathJax_Preview></span><script type='math/tex; mode=display'>% <![CDATA[\nx_1 %]]></script>", "`x_1`"),
        (f"<span class=MathJax>{HALF}</span><script type=math/tex>1 \\over 2</script>", "1/2"),
    ],
)  # fmt: skip
def test_tex_in_a_script_is_read_once(html, shown):
    assert f"The ratio {shown}{REST}" in cleaned(page(middle=f"<p>The ratio {html}{REST}</p>")).markdown


@pytest.mark.parametrize("extractor", ["trafilatura", "newspaper4k", "readability"])
def test_the_page_corrects_what_an_extractor_flattened(extractor):
    html = page(middle="<p>The inspectors counted <del>300</del><ins>30</ins> samples, each with 10<sup>6</sup> bacteria in a gram of the powder.</p>")  # fmt: skip
    article = prepare(html, extractors=True).model_dump() | {"selected_extractor": extractor}
    assert clean(article).text.count("counted 30 samples, each with 10⁶ bacteria") == 1


FUND_LINKS = "<ul>" + "".join(f"<li><a href=/{n}>Fund {n}</a>, closed" for n in range(4)) + "</ul>"


def test_a_list_of_links_after_a_sentence_is_not_read_as_a_menu():
    lead = "These are the funds that the bank has closed:"
    found = texts(f"<div><p>{lead}</p>{FUND_LINKS}</div><h1>Funds</h1>")
    assert found[:3] == [lead, "Fund 0, closed", "Fund 1, closed"]
    assert len(texts(f"<div><p>Menu</p>{FUND_LINKS}</div><h1>Funds</h1>")) == 3


@pytest.mark.parametrize("lead_in", ["<h3>The funds</h3>", "<p>They are:</p>"])
def test_a_list_of_links_after_a_sentence_and_a_lead_in_is_not_read_as_a_menu(lead_in):
    html = (
        f"<div><p>The bank closed four of its funds on Monday.</p>{lead_in}{FUND_LINKS}</div><h1>Daily</h1>"
    )
    assert texts(html)[2:6] == [f"Fund {n}, closed" for n in range(4)]
