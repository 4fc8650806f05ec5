import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from apura.cli.main import main

PAGE = Path(__file__).with_name("cases") / "read-also-inline" / "page.html"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def inspect(*arguments, **options):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], **options)


def test_the_table_gives_each_decision_and_nothing_is_stored(tmp_path):
    lines = inspect(PAGE).stdout.splitlines()
    assert lines[0].split()[:2] == ["Verdict", "article"]
    assert next(line for line in lines if "A concessionária" in line).split()[1] == "keep"
    assert next(line for line in lines if "Leia também" in line).split()[1] == "drop"
    assert not list(tmp_path.iterdir())


def test_json_from_standard_input():
    answer = json.loads(inspect("-", "--json", "--kept", input=PAGE.read_bytes()).stdout)
    assert answer["title"] == "Águas do Vale reajusta tarifa em 7%"
    assert [block["kept"] for block in answer["blocks"]] == [True] * 4


def test_html_shows_dropped_text_too():
    assert "Leia também" in inspect(PAGE, "--html").stdout


def test_a_pages_control_codes_do_not_reach_the_terminal():
    output = inspect(
        "-", input=json.dumps({"selected_extractor": "page", "html": "<p>a\x1b]0;b\x07 c</p>"})
    ).stdout
    assert "a ]0;b c" in output


def test_a_missing_file_is_a_json_error():
    result = inspect("absent.html")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (2, "unreadable_input")
