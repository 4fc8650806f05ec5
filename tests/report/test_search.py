import csv
import io
import json
import shutil
from datetime import date

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import apura
from apura.cli.main import main
from apura.report.rows import Filters
from apura.report.search import search
from apura.store.results import Results
from tests.report.clippings import clipping, store
from tests.runtime.workspace import Workspace

NEWS = [
    clipping(
        "Exportação cresce", "O ano foi bom. A produção de minério de ferro subiu.", sentiment="positive"
    ),
    clipping(
        "Multa", "O ferro-velho de Ouro Preto foi multado.", "2026-12-20", "www.folha.example", "negative"
    ),
    clipping("东京", "丰田汽车公司周一宣布新的电池工厂。"),
    clipping("東京", "トヨタ自動車は新しいバッテリー工場を発表した。"),
    clipping("Festival", "Um teatro de ferro.", decision="TANGENTIAL"),
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    store(folder, "Serra", NEWS)
    return folder


def titles(out, query, **filters):
    with Results(out, read_only=True) as results:
        return sorted(hit.row.title for hit in search(results, query, Filters(**filters), 10))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("PRODUCAO minerio", ["Exportação cresce"]),
        ("exportacao", ["Exportação cresce"]),
        ("ferro", ["Exportação cresce", "Multa"]),
        ('"de ferro"', ["Exportação cresce"]),
        ("mult*", ["Multa"]),
        ("ferro-velho", ["Multa"]),
        ("电池", ["东京"]),
        ("汽车", ["东京"]),
        ("バッテリー 工場", ["東京"]),
        ("池电", []),
        ("assine", []),
        ("ferro OR NOT (title:", []),
    ],
)
def test_what_a_query_finds(out, query, found):
    assert titles(out, query) == found


@pytest.mark.parametrize(
    "filters",
    [{"sentiment": "negative"}, {"since": date(2026, 12, 20)}, {"outlet": "https://WWW.folha.example/"}],
)
def test_filters_narrow_it(out, filters):
    assert titles(out, "ferro", entity="serra", **filters) == ["Multa"]


@given(st.text(st.sampled_from("\"'*^:()-+\0 ,.AND ferro池\ud800")))
def test_no_typed_query_is_an_error(out, query):
    assert set(titles(out, query)) <= {title for title, *_ in NEWS[:4]}


def test_the_index_follows_the_store(tmp_path):
    out, url = tmp_path / "out", "https://a.example/1"
    store(out, "Serra", [clipping("Antes", "Lucro recorde.", url=url)])
    assert titles(out, "lucro") == ["Antes"]
    store(out, "Serra", [clipping("Depois", "Prejuízo recorde.", url=url)])
    assert (titles(out, "lucro"), titles(out, "recorde")) == ([], ["Depois"])

    store(tmp_path / "other", "Serra", NEWS)
    shutil.copy(out / "search.sqlite", tmp_path / "other")
    assert (titles(tmp_path / "other", "recorde"), titles(tmp_path / "other", "multa")) == ([], ["Multa"])


def test_the_command_shows_the_sentence_that_matched(out):
    answer = CliRunner().invoke(main, ["search", "-minério", "--out", str(out)])
    assert json.loads(answer.stdout)["snippet"] == "A produção de minério de ferro subiu."


@pytest.mark.parametrize(("lang", "delimiter", "confidence"), [("en", ",", "0.9"), ("pt", ";", "0,9")])
def test_the_csv_opens_in_excel_and_runs_nothing(tmp_path, lang, delimiter, confidence):
    hostile = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "\t-2", "＝1", 'Ação;=1,=2;"=3']
    store(tmp_path, "=Serra", [clipping(title, f"Texto {'a' * n}.") for n, title in enumerate(hostile)])
    data = (
        CliRunner()
        .invoke(main, ["report", "--format", "csv", "--lang", lang, "--out", str(tmp_path)])
        .stdout_bytes
    )
    assert data.startswith(b"\xef\xbb\xbf")
    text = data.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text), delimiter=delimiter))
    assert [row["confidence"] for row in rows] == [confidence] * len(hostile)
    assert rows[0]["title"] == "'=1+1"
    for either in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=either) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝\t"))]


def test_a_folder_that_is_not_ours_is_named(tmp_path):
    answer = CliRunner().invoke(main, ["report", "--out", str(tmp_path)])
    assert (answer.exit_code, json.loads(answer.stdout)["error"]["code"]) == (2, "invalid_input")
    assert list(tmp_path.iterdir()) == []


def test_an_article_is_found_by_its_author(tmp_path):
    result = Workspace(tmp_path).consolidate()
    assert titles(tmp_path, "renata quintao") == [result.title]


def test_a_mistyped_entity_is_pointed_out(out):
    slip, right = (
        CliRunner().invoke(main, ["search", "ferro", "--entity", name, "--out", str(out)])
        for name in ("Sera", "SERRA")
    )
    assert "This folder has: Serra." in slip.stderr
    assert not right.stderr


def test_one_damaged_file_stops_neither_search_nor_report(tmp_path):
    store(tmp_path, "Serra", NEWS[:2])
    next((tmp_path / "evidence").rglob("*.gz")).write_bytes(b"damaged")
    assert titles(tmp_path, "ferro") == ["Exportação cresce", "Multa"]
    answer = CliRunner().invoke(main, ["report", "--out", str(tmp_path)])
    assert (answer.exit_code, json.loads(answer.stdout)["published"]) == (0, 2)
    assert "delete it" in answer.stderr


def test_a_report_on_one_entity_has_no_finding_on_a_longer_name(tmp_path):
    text = "A Serrana comprou a mineradora Itaruna por R$ 2 bilhões."
    store(tmp_path, "Serrana", [clipping("Compra", text)])
    apura.distill_corpus(tmp_path, out=tmp_path, config={})
    for entity, shown in (("serrana", True), ("Serra", False)):
        CliRunner().invoke(main, ["report", "--entity", entity, "--out", str(tmp_path)])
        assert ('id="signals"' in (tmp_path / "report" / "index.html").read_text("utf-8")) is shown
