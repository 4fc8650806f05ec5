import json

import pytest

from apura import clean, prepare

BODY = {
    "pt": (
        "A mineradora Itacolomi suspendeu a operação de duas minas no interior do estado, depois que fiscais "
        "encontraram trincas na estrutura de uma barragem de rejeitos.",
        "Segundo a empresa, não há risco de rompimento, e os moradores das comunidades vizinhas não vão "
        "precisar deixar as suas casas enquanto durarem as obras de reforço.",
        "A última vistoria havia sido feita em 14/05/2019, de acordo com a agência reguladora, que agora "
        "promete acompanhar de perto cada etapa do trabalho.",
    ),
    "es": (
        "La naviera Trasmar cancelará el próximo mes tres de sus rutas entre las islas, porque el "
        "precio del combustible las ha convertido en deficitarias.",
        "Los sindicatos temen que la medida afecte a unos doscientos trabajadores y han pedido una reunión "
        "urgente con la dirección de la compañía y con el gobierno regional.",
    ),
}
TITLE = "Itacolomi para duas minas"


def page(top, language="pt", title=TITLE, head="", declared=None):
    paragraphs = "".join(f"<p>{text}</p>" for text in BODY[language])
    html = (
        f'<html lang="{declared or language}"><head><title>{title} | Gazeta do Cerrado</title>{head}</head>'
        '<body><header><a href="/">Gazeta do Cerrado</a> <time datetime="2027-06-30">30/06/2027</time>'
        '<nav><a href="/a">Brasil</a> <a href="/b">Mundo</a></nav></header>'
        f"<main><article><h1>{title}</h1>{top}{paragraphs}</article></main>"
        "<footer>© 2027 Gazeta do Cerrado</footer></body></html>"
    )
    return clean(prepare(html, "https://gazetadocerrado.example/n/1"))


@pytest.mark.parametrize(
    "title",
    ["Itacolomi - o que se sabe sobre as minas", "Minas paradas: entenda o caso", "Barragem — e agora?"],
)
def test_a_headline_keeps_its_dashes_and_colons(title):
    assert page("", title=title).title == title


@pytest.mark.parametrize(
    ("language", "top", "authors"),
    [
        ("pt", "<p>Por Fulana Prado, g1 — São Paulo</p><p>02/01/2027 08h30</p>", ["Fulana Prado"]),
        ("pt", "<p>Por Lia das Neves e Ivo Reis | 2 de janeiro de 2027</p>", ["Lia das Neves", "Ivo Reis"]),
        ("es", "<div>Por <b>Nuria de la Cruz</b></div><div>2 de enero de 2027</div>", ["Nuria de la Cruz"]),
        ("pt", "<div>Publicado em 02/01/2027 às 9h | Atualizado em 05/01/2027 às 10h</div>", []),
    ],
)
def test_bylines_and_dates_that_are_only_text(language, top, authors):
    cleaned = page(top, language)
    assert (cleaned.authors, cleaned.date, cleaned.language) == (authors, "2027-01-02", language)


def test_neither_the_masthead_nor_the_story_supplies_a_date():
    cleaned = page("")
    assert (cleaned.title, cleaned.authors, cleaned.date) == (TITLE, [], None)


@pytest.mark.parametrize(
    "top",
    [
        "<div>Related Resources</div>",
        "<div><a href=/t>Table of Contents</a></div>",
        "<p>{0}</p><p><b>Leia também:</b> <a href=/e>Atlético Serrano vence e vai à final</a></p>",
    ],
)
def test_capitals_near_the_headline_are_not_enough_for_an_author(top):
    assert page(top.format(BODY["es"][0])).authors == []


def test_the_day_of_an_images_upload_is_no_date():
    assert (
        page("", head='<meta property="og:image" content="https://i.example/2021/03/14/a.jpg">').date is None
    )


def test_json_ld_authors_are_followed_by_their_ids():
    story = {
        "@type": "NewsArticle",
        "datePublished": "2027-01-02T23:30:00-03:00",
        "dateModified": "2027-01-09",
        "author": [{"@id": "#lia"}, {"@type": "Person", "name": "Ivo D&#39;Ávila"}],
    }
    graph = json.dumps({"@graph": [story, {"@id": "#lia", "@type": "Person", "name": "Lia das Neves"}]})
    cleaned = page("", head=f'<script type="application/ld+json">{graph}</script>')
    assert (cleaned.authors, cleaned.date) == (["Lia das Neves", "Ivo D'Ávila"], "2027-01-02")
    assert "json-ld:datePublished" in next(m.origins for m in cleaned.metadata if m.value == cleaned.date)


def test_the_text_overrules_a_wrong_declaration():
    assert page("", declared="en-US").language == "pt"


TEXT = "\n\n".join(BODY["pt"])
HTML = "".join(f"<p>{text}</p>" for text in BODY["pt"])
NAMES = "Lia Neves; Ivo Reis"
FIELDS = {"title": TITLE, "author": NAMES, "date": "2027-01-02", "filedate": "2027-03-03"}
SHAPES = [
    ("trafilatura", FIELDS | {"text": TEXT}),
    ("trafilatura", "---\n" + "".join(f'{k}: "{v}"\n' for k, v in FIELDS.items()) + f"---\n{TEXT}"),
    ("trafilatura", "---\n" + "".join(f"{k}: {v}\n" for k, v in FIELDS.items()) + f"---\n{TEXT}"),
    (
        "trafilatura",
        "<doc" + "".join(f' {k}="{v}"' for k, v in FIELDS.items()) + f"><main>{HTML}</main></doc>",
    ),
    (
        "trafilatura",
        "<html>" + "".join(f'<meta name="{k}" content="{v}"/>' for k, v in FIELDS.items()) + HTML,
    ),
    (
        "newspaper4k",
        {"title": TITLE, "authors": NAMES.split("; "), "publish_date": "2027-01-02T00:00:00", "text": TEXT}
        | {"language": "en", "meta_lang": ""},
    ),
    (
        "readability",
        {"title": TITLE, "byline": "Por Lia Neves e Ivo Reis", "publishedTime": "2027-01-02T08:00:00+0000"}
        | {"content": HTML, "lang": None},
    ),
]


@pytest.mark.parametrize(("name", "output"), SHAPES)
def test_every_shape_of_an_extractors_output(name, output):
    cleaned = clean({"selected_extractor": name, name: output})
    found = cleaned.title, cleaned.authors, cleaned.date, cleaned.language
    assert found == (TITLE, ["Lia Neves", "Ivo Reis"], "2027-01-02", "pt")


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("readability", {"title": "[no-title]", "short_title": "", "author": "[no-author]", "summary": HTML}),
        ("trafilatura", {"title": None, "author": 3, "date": {}, "filedate": "2027-03-03", "text": TEXT}),
        ("newspaper4k", {"title": "", "authors": [], "publish_date": None, "text": TEXT}),
    ],
)
def test_sentinels_are_no_metadata(name, output):
    cleaned = clean({"selected_extractor": name, name: output})
    assert (cleaned.title, cleaned.authors, cleaned.date, cleaned.text) == (None, [], None, TEXT)


@pytest.mark.parametrize(
    ("site_name", "publisher", "outlet"),
    [
        ("Gazeta do Cerrado", "Blogger", "Gazeta do Cerrado"),
        ("gazetadocerrado.example", "Gazeta", "Gazeta"),
        ("Gazeta.com", "", "Gazeta do Cerrado"),
        ("", "https://social.example/gazeta", "Gazeta do Cerrado"),
    ],
)
def test_the_outlet_is_the_name_that_the_site_declares(site_name, publisher, outlet):
    node = json.dumps({"@type": "NewsArticle", "publisher": {"name": publisher}})
    head = f'<meta property="og:site_name" content="{site_name}">'
    assert page("", head=f'{head}<script type="application/ld+json">{node}</script>').outlet == outlet


@pytest.mark.parametrize(
    ("host", "title", "outlet"),
    [
        ("www.cerrado.example", "{} - Economia - Cerrado", "Cerrado"),
        ("gdc.example", "Gazeta Do Cerrado: {}", "Gazeta Do Cerrado"),
        ("portal.example", "{} | Diário do Vale", "Diário do Vale"),
        ("portal.example", "{} | Economia", None),
        ("portal.example", "{} | Meio Ambiente", None),
        ("portal.example", "{} - o que se sabe", None),
        ("economia.portal.example", "{} | Economia", None),
        ("itacolomi.example", "{}", None),
    ],
)
def test_an_undeclared_outlet_is_read_from_the_title(host, title, outlet):
    html = f"<title>{title.format(TITLE)}</title><h1>{TITLE}</h1><p>{'<p>'.join(BODY['pt'])}"
    assert clean(prepare(html, f"https://{host}/meio-ambiente/1")).outlet == outlet


def declaring(**members):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle"} | members)}</script>'


def published(moment):
    return f'<meta property="article:published_time" content="{moment}">'


@pytest.mark.parametrize(
    ("head", "top"),
    [
        (published("2027-01-03T01:30:00Z"), '<p><time datetime="2027-01-02">2 de janeiro de 2027</time></p>'),
        (published("2027-01-01T23:30:00Z"), '<p><time datetime="2027-01-02">2 de janeiro de 2027</time></p>'),
        (declaring(datePublished="2027-01-02", dateModified="2027-02-09") + published("2027-02-09"), ""),
        (declaring(datePublished="2027-01-02") + declaring(datePublished="2026-11-20"), ""),
        ("", "<p><span>Economia</span><span>January 2, 2027</span></p>"),
    ],
    ids=["UTC is ahead", "UTC is behind", "an update declared as published", "another story", "no space"],
)
def test_the_date_is_the_publishers_own_first_day(head, top):
    assert page(top, head=head).date == "2027-01-02"


@pytest.mark.parametrize("day", ["2027-01-02", "2027-02-01"])
def test_a_plain_date_settles_an_ambiguous_one(day):
    text = "The harbour board met on Tuesday to weigh the bids, which it had put off twice since the spring."
    html = f'<html lang="en"><h1>Harbour board weighs bids</h1><p><time datetime="{day}">01/02/2027</time>'
    cleaned = clean(prepare(f"{html}<p>{text}<p>{text.replace('Tuesday', 'Friday')}"))
    assert [each.value for each in cleaned.metadata if each.field == "date"] == [day]


def test_the_day_of_an_archives_copy_is_no_date():
    html = f"<h1>{TITLE}</h1>{HTML}"
    url = "https://archive.example/web/20270630101500/https://gazeta.example/"
    assert clean(prepare(html, f"{url}2027/01/02/minas")).date == "2027-01-02"
    assert clean(prepare(html, f"{url}minas")).date is None


@pytest.mark.parametrize(
    ("declared", "byline", "authors"),
    [
        ("Lia Neves", "Por Lia Neves, Ivo Reis e Paula Prado", ["Lia Neves", "Ivo Reis", "Paula Prado"]),
        ("Lia das Neves", "Por Lia das Neves, Editora de Economia", ["Lia das Neves"]),
        ("Lia Neves e Ivo Reis", "Por Lia Neves e Ivo Reis", ["Lia Neves", "Ivo Reis"]),
        ("Por Lia Neves", "Por Lia Neves", ["Lia Neves"]),
        ("Lia Neves/Agência Litoral", "Lia Neves/Agência Litoral", ["Lia Neves"]),
        ("Lia Neves - Repórter", "Lia Neves - Repórter", ["Lia Neves"]),
        ("Reuters", "Por Reuters", ["Reuters"]),
        ("", "Por Lia Neves, GDC Notícias", ["Lia Neves"]),
        ("", "Von Anna Weber", ["Anna Weber"]),
    ],
)
def test_a_byline_gives_every_name_and_nothing_else(declared, byline, authors):
    head = declaring(headline=TITLE, author={"@type": "Person", "name": declared})
    assert page(f'<p class="byline">{byline}</p>', head=head).authors == authors
