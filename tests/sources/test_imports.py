import csv
import io
import json

import pytest
from click.testing import CliRunner

import apura
from apura.cli.main import main
from apura.contracts.errors import ApuraError
from apura.sources.entries import Link, Origin
from apura.sources.formats import read_bytes
from apura.sources.streams import buffered
from tests.sources.samples import faults, page, read

LINES = ['A Voltara não comentou; disse que 3 < 4, e "só".', "Leia também", "<b>- 1,5%</b> no mês"]
RECORD = {
    "title": "Voltara, ação",
    "text": "\n".join(LINES),
    "url": "https://news.example/1",
    "date": "2026-03-25",
}
EXPECTED = (RECORD["title"], "\n\n".join(LINES), RECORD["url"], RECORD["date"])


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def entries_of(name, text, encoding="utf-8"):
    return list(read_bytes(buffered(text.encode(encoding)), Origin(name)))


def fields(article):
    cleaned = apura.clean(article)
    return cleaned.title, cleaned.text, cleaned.url, cleaned.date


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(RECORD, ensure_ascii=False, indent=1)),
        ("a.jsonl", json.dumps({key.title(): value for key, value in RECORD.items()}, ensure_ascii=False)),
        ("a.json", json.dumps([RECORD | {"content": "A summary", "id": 7}])),
        ("a.csv", table(RECORD, RECORD.values())),
        ("standard input", table(RECORD, RECORD.values(), delimiter="\t")),
        (
            "a.csv",
            table(
                ["Clipping"],
                [],
                ["Título", "Texto", "Link", "Data"],
                RECORD.values(),
                [""] * 4,
                delimiter=";",
            ),
        ),
    ],
)
def test_a_clean_text_keeps_all_four_fields(name, text, encoding):
    assert [fields(entry.article()) for entry in entries_of(name, text, encoding)] == [EXPECTED]


@pytest.mark.parametrize(
    "date",
    [
        "25/03/2026",
        "3/25/26 14:00",
        "25.3.2026",
        "25 de março de 2026",
        "Wed, 25 Mar 2026 23:00:00 -0300",
        46106,
        1774440000000,
    ],
)
def test_a_date_is_read_as_people_and_programs_write_it(date):
    assert apura.clean(RECORD | {"date": date}).date == "2026-03-25"


@pytest.mark.parametrize(
    ("date", "fault"), [("03/04/2026", "2026-03-04 or 2026-04-03"), ("March", "not a whole date")]
)
def test_a_doubtful_date_is_not_guessed(date, fault):
    with pytest.raises(ApuraError) as error:
        apura.clean(RECORD | {"date": date})
    assert fault in error.value.message


@pytest.mark.parametrize(("other", "day"), [("25/03/2026", "2026-04-03"), ("03/25/2026", "2026-03-04")])
def test_the_other_rows_settle_the_order_of_day_and_month(other, day):
    first, _ = entries_of("a.csv", table(["text", "date"], ["One.", "03/04/2026"], ["Two.", other]))
    assert apura.clean(first.article()).date == day


@pytest.mark.parametrize(
    ("header", "named"),
    [
        (["title", "body", "content"], "`body` and `content`"),
        (["text", "Text"], "`text` and `Text`"),
        (["a", "b"], "a,b"),
    ],
)
def test_ambiguous_columns_are_named(header, named):
    [bad] = entries_of("a.csv", table(header, ["One."] * len(header)))
    assert named in bad.error.message


def test_a_bad_row_fails_alone_and_a_row_without_text_is_fetched():
    text = f'url,text\n,One, two\nhttps://news.example/2,\n,{"Long. " * 30_000}\n,"Never closed\n,Lost'
    entries = entries_of("a.csv", text)
    assert [bad.error.message.split()[0] for bad in faults(entries)] == ["a.csv:2", "a.csv:5"]
    assert [entry.place for entry in entries if isinstance(entry, Link)] == ["a.csv:3"]
    assert entries[2].article().imported_text.html.count("Long.") == 30_000


def test_a_table_in_a_folder_is_read_but_its_links_are_not_fetched(tmp_path):
    (tmp_path / "a.csv").write_text(table(["url", "text"], ["", "One."], ["https://news.example/2", ""]))
    assert [type(entry).__name__ for entry in read(tmp_path, offline=True)] == ["InputItem", "Skipped"]


@pytest.mark.parametrize(
    "content", [page(1), json.dumps(RECORD | {"text": "Voltara cresce.\nA Voltara lucra."})]
)
def test_run_takes_a_page_or_a_clean_text(tmp_path, monkeypatch, content):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input").write_text(content, "utf-8")
    (tmp_path / "ecp.toml").write_text('name = "Voltara"')
    result = json.loads(CliRunner().invoke(main, ["run", "input", "--ecp", "ecp.toml"]).stdout)
    assert result["status"] == "published"
    assert CliRunner().invoke(main, ["verify"]).exit_code == 0


@pytest.mark.parametrize(
    ("columns", "outlet"),
    [
        ({"Veículo": " O Diário "}, "O Diário"),
        ({"source": "export 7", "publisher": "O Diário"}, "O Diário"),
        ({"source": "https://news.example/feed"}, None),
        ({"outlet": ""}, None),
    ],
)
def test_an_outlet_column_names_the_outlet(columns, outlet):
    record = RECORD | columns
    [entry] = entries_of("a.csv", table(record, record.values()))
    assert apura.clean(entry.article()).outlet == outlet


def test_an_outlet_may_be_an_object_with_a_name():
    assert apura.clean(RECORD | {"source": {"id": 7, "name": "O Diário"}}).outlet == "O Diário"
