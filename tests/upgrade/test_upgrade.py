"""What release 0.1.0 stored opens whole today. `write_release.py` made the archive; never make it again."""

import json
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import apura
from apura.cli.main import main
from apura.distill.records import read_learnings, read_signals
from apura.gateway.ledger import Ledger
from apura.gateway.request import Scope
from apura.ops.verify import verify
from apura.store.results import Results

OUT = Path("apura-out")
COMPARED = ("fingerprint", "entity", "day", "title", "url", "status", "decision", "sentiment", "cost_usd")


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def printed(line):
    answer = CliRunner().invoke(main, line.split())
    assert answer.exit_code == 0, answer.output
    return answer.stdout


def rows(text):
    return sorted([row[key] for key in COMPARED] for row in map(json.loads, text.splitlines()))


def saved(name):
    return Path(name).read_text(encoding="utf-8")


def test_it_verifies_history_included():
    report = verify(OUT)
    assert (report.checked, report.without_input, report.problems) == (8, 0, [])


def test_the_report_has_the_rows_that_it_had():
    assert rows(printed("report --format jsonl")) == rows(saved("rows.jsonl"))
    written = json.loads(printed("report"))
    assert (written["published"], written["rejected"]) == (6, 12)


def test_search_finds_what_it_found():
    assert rows(printed("search mina")) == rows(saved("hits.jsonl"))


def test_every_decision_can_be_overruled_and_restored():
    before = [
        row for row in map(json.loads, printed("report --format jsonl").splitlines()) if row["decision"]
    ]
    for options in ("--decision DIRECT_INHERENT", "--undo"):
        for row in before:
            printed(f"correct {row['fingerprint']} {options}")
        assert verify(OUT).problems == []
    assert rows(printed("report --format jsonl")) == rows(saved("rows.jsonl"))
    printed("ecp rename Serra Sierra")
    assert verify(OUT).problems == []


def test_the_ledger_has_what_was_spent():
    with Ledger(Path("ledger.sqlite")) as ledger:
        assert ledger.account(Scope("2027-01-02 daily_usd", 10**6)).settled == 207


def test_approved_limits_still_let_production_start():
    config = {"environment": "production", "folder": Path.cwd()}
    assert apura.consolidate("articles/mina-reaberta.json", "profiles/serra.toml", OUT, config).error is None


def test_signals_and_learnings_are_read():
    assert (len(list(read_signals(OUT))), len(list(read_learnings(OUT)))) == (6, 6)


def test_its_articles_run_again_in_the_place_of_their_old_results():
    assert all(result.error is None for result in apura.consolidate_many([], "profiles", OUT, stored=True))
    with Results(OUT) as results:
        assert len(list(results.current())) == 18
    assert verify(OUT).problems == []


def test_its_clips_are_not_announced_again():
    old = {(row["entity"], row["url"]) for row in map(json.loads, saved("hits.jsonl").splitlines())}
    results = list(apura.consolidate_many("articles", "profiles", OUT))
    assert [each.new for each in results if (each.entity, each.url) in old] == [False] * len(old)


def test_its_files_rebuild_its_database():
    for path in OUT.glob("state.sqlite*"):
        path.unlink()
    assert json.loads(printed("rebuild"))["recovered"] == 20
    assert (rows(printed("report --format jsonl")), verify(OUT).problems) == (rows(saved("rows.jsonl")), [])


def test_a_prune_frees_its_rejections_and_keeps_its_replies():
    printed("prune --before 2999-01-01 --yes")
    assert (len(list(OUT.glob("manifests/*/*"))), verify(OUT).problems) == (6, [])
    with Results(OUT) as results:
        assert results.database.value("SELECT count(*) FROM llm_replies") >= 3


def test_it_is_read_where_it_cannot_be_written(monkeypatch):
    before = (OUT / "state.sqlite").read_bytes()
    monkeypatch.setattr("apura.store.database.os.access", lambda *_: False)
    assert rows(printed("report --format jsonl")) == rows(saved("rows.jsonl"))
    assert (OUT / "state.sqlite").read_bytes() == before


@pytest.mark.parametrize("first", ["report", "prune --before 2999-01-01 --yes"])
def test_a_whole_article_takes_its_place_back_from_a_teaser_and_outlasts_a_prune(first):
    with tarfile.open(Path(__file__).with_name("0.1.0-teasers.tar.xz")) as archive:
        archive.extractall(filter="data")
    texts = {path.name: path.read_bytes() for path in Path("teasers").rglob("*.md")}
    best = json.loads(saved("best.json"))
    printed(f"{first} --out teasers")
    assert [row[0] for row in rows(printed("report --format jsonl --out teasers"))] == sorted(best)
    printed("prune --before 2999-01-01 --yes --out teasers")
    left = {path.name: path.read_bytes() for path in Path("teasers/published").rglob("*.md")}
    assert left == {f"{each}.md": texts[f"{each}.md"] for each in best}
    assert verify(Path("teasers")).problems == []
