import hashlib
import json
import shutil
import unicodedata
from pathlib import Path

import pytest
from click.testing import CliRunner

import apura
from apura.cli.main import main
from apura.contracts.errors import ApuraError, ErrorCode
from apura.distill.corpus import intake
from apura.distill.records import read_learnings, read_signals
from tests.distill.workspace import EXAMPLE, news

LESSON = "We learned that a pilot with no agreed success criteria never turns into a contract."


@pytest.fixture
def example(workspace):
    shutil.copytree(EXAMPLE, workspace.corpus, dirs_exist_ok=True)
    return workspace


def test_the_example_gives_typed_signals_and_learnings_for_nothing(example):
    report = example.run(learnings_budget=0)
    found = {(signal.type, signal.statement.split()[0]) for signal in read_signals(example.out)}
    assert {("results", "A"), ("legal", "O")} <= found
    assert found & {("employment", "Naviera"), ("facility", "Naviera")}  # It lays off and closes.
    assert not any("bread" in ref.path for signal in read_signals(example.out) for ref in signal.source_refs)
    assert LESSON in [learning.statement for learning in read_learnings(example.out)]
    stats = report.stats
    assert stats.items == stats.duplicates + stats.dismissed + stats.residue
    assert (report.spent_usd, report.t1_budget_blocked, stats.unreadable) == (0, 0, [])


def test_a_later_copy_joins_its_signal_and_raises_it(workspace):
    workspace.write("a.md", "Voltara Energy agreed to buy Lumeq Cells for $420 million.")
    workspace.run()
    [before] = workspace.lines()
    workspace.write("b.md", "In brief.\n\nVoltara Energy agreed to buy Lumeq Cells for $420 million.")
    assert workspace.run().stats.new_signals == 0
    [after] = workspace.lines()
    assert (after["hash"], len(after["sourceRefs"])) == (before["hash"], 2)
    assert after["confidence"] > before["confidence"]


@pytest.mark.parametrize(
    "other",
    [
        "Voltara Energy agreed to buy Lumeq Cells for $390 million.",
        "Voltara Energy agreed to buy Lumeq Cells for $420 billion.",
        "Voltara Energy agreed to buy Brisa Logistics for $420 million.",
        "Voltara Energy has not agreed to buy Lumeq Cells for $420 million.",
        "Lumeq Cells agreed to buy Voltara Energy for $420 million.",
        "Lumeq Cells will acquire Voltara Energy in a $420 million takeover.",
        "Voltara Energy called off its $420 million takeover of Lumeq Cells.",
    ],
)
def test_reports_that_differ_in_a_number_a_name_or_their_sense_stay_apart(workspace, other):
    workspace.write("a.md", "Voltara Energy agreed to buy Lumeq Cells for $420 million.")
    workspace.write("b.md", other)
    assert workspace.run().stats.signals == 2


def test_an_article_gives_a_signal_for_each_event_and_not_for_each_sentence(workspace):
    told = [
        "Brontec Systems said its quarterly profit rose 12% to $80 million.",
        "Revenue grew to $1.1 billion.",
        "Earnings per share came to 42 cents, ahead of forecasts.",
    ]
    other = "Halcyon Foods reported a quarterly loss of $9 million as its revenue fell."
    workspace.write("a.md", " ".join(["Thanks for reading us.", *told, other]))
    workspace.run()
    signals = {each.statement: each for each in read_signals(workspace.out)}
    assert signals.keys() == {told[0], other}
    assert [ref.quote for ref in signals[told[0]].source_refs] == told


def test_a_line_added_to_an_export_is_all_that_is_read_again(workspace, monkeypatch):
    lines = [json.dumps({"text": news(number)}) for number in range(4)]
    workspace.write("chat.jsonl", "\n".join(lines[:3]))
    workspace.run()
    scored, score = [], intake.score
    monkeypatch.setattr(intake, "score", lambda item: scored.extend(item.sentences) or score(item))
    workspace.write("chat.jsonl", "\n".join(lines))
    assert (workspace.run().stats.signals, scored) == (4, [news(3)])


def test_every_quote_is_exactly_in_its_source(example):
    example.run(learnings_budget=0)
    refs = [
        ref for name in ("signals", "learnings") for line in example.lines(name) for ref in line["sourceRefs"]
    ]
    assert {ref["channel"] for ref in refs} == {"markdown", "text", "html", "json", "jsonl"}
    for ref in refs:
        data = Path(ref["path"]).read_bytes()
        text = data.decode()
        if ref["pointer"]:
            text = json.loads(text) if ref["channel"] == "json" else [*map(json.loads, text.splitlines())]
            for key in ref["pointer"].split("/")[1:]:
                text = text[int(key) if isinstance(text, list) else key]
        assert text[ref["start"] : ref["end"]] == ref["quote"]
        assert ref["hash"] == hashlib.sha256(data).hexdigest()


def test_the_graph_joins_signals_to_entities_and_sources(example):
    example.run()
    graph = example.lines("opportunity-graph")
    nodes = {line["id"]: line for line in graph if line["kind"] == "node"}
    edges = [line for line in graph if line["kind"] == "edge"]
    assert {edge[end] for edge in edges for end in ("source", "target")} == nodes.keys()
    assert nodes["entity:voltara energy"]["signals"] >= 1
    assert sum(node["type"] == "signal" for node in nodes.values()) == len(example.lines())


def test_an_unchanged_rerun_does_nothing_and_a_lost_file_comes_back(workspace):
    workspace.fill(3).run()
    before = (workspace.out / "signals.jsonl").stat().st_mtime_ns, workspace.lines()
    again = workspace.run().stats
    assert (again.extractive.done, again.extractive.already_done, again.new_signals) == (0, 3, 0)
    assert (workspace.out / "signals.jsonl").stat().st_mtime_ns == before[0]
    (workspace.out / "signals.jsonl").unlink()
    workspace.run()
    assert workspace.lines() == before[1]


def test_records_follow_edits_moves_and_deletions(workspace):
    lesson = workspace.fill(3).write("news/lesson.md", LESSON)
    assert workspace.run(learnings_budget=0).stats.learnings == 1
    lesson.unlink()
    (workspace.corpus / "news/0.md").unlink()
    (workspace.corpus / "news/1.md").rename(workspace.corpus / "moved.md")
    workspace.write("news/2.md", news(7))
    assert workspace.run().stats.extractive.done == 1
    cited = {
        (Path(ref["path"]).name, ref["quote"]) for line in workspace.lines() for ref in line["sourceRefs"]
    }
    assert cited == {("moved.md", news(1)), ("2.md", news(7))}
    assert workspace.lines("learnings") == []


def test_duplicates_count_once_whatever_their_form(workspace):
    text = "A Mineração São João anunciou a compra de uma concorrente por R$ 2 bilhões, após negociação."
    workspace.write("a.md", text.replace("compra", "**compra**"))
    workspace.write("b.TXT", (text.replace("de uma", "de\r\numa") + "\r\n").encode("cp1252"))
    workspace.write("c.txt", text.encode("utf-16"))
    workspace.write("d.json", json.dumps({"id": "x1", "at": "2026-11-03 09:12:00Z", "body": text}))
    workspace.write("e.txt", unicodedata.normalize("NFD", text.replace("após ", "após\n")) + "\0")
    stats = workspace.run().stats
    assert (stats.items, stats.duplicates, stats.residue) == (5, 4, 1)


def test_unreadable_files_are_named_and_the_rest_is_read(workspace):
    workspace.write("binary.txt", bytes(range(256)) * 20)
    workspace.write("broken.json", '{"text": ')
    workspace.write("chat.jsonl", "{oops\n" + json.dumps({"text": news(0)}))
    workspace.write("deep.json", "[" * 100_000)
    workspace.write("empty.md", "")
    workspace.write("photo.png", b"\x89PNG")
    (workspace.corpus / "dead.md").symlink_to("nowhere")
    (workspace.corpus / "loop").symlink_to(workspace.corpus)
    for _ in range(2):
        stats = workspace.run().stats
        named = {Path(problem.path).name: problem.message for problem in stats.unreadable}
        assert named.keys() == {"binary.txt", "broken.json", "chat.jsonl", "dead.md", "deep.json"}
        assert "line 1" in named["chat.jsonl"]
        assert (stats.files, stats.ignored, stats.residue) == (6, 1, 1)


def test_a_long_item_is_split_and_its_end_is_read(workspace):
    filler = " ".join(f"We walked up the hill again on day {day}, and slept well." for day in range(200))
    workspace.write("diary.txt", f"{filler} {news(0)} {news(1)}")
    assert workspace.run().stats.items > 1
    assert {line["statement"] for line in workspace.lines()} == {news(0), news(1)}


def test_a_prior_lifts_or_drops_a_family(workspace, server):
    workspace.write("press/a.md", news(0))
    workspace.write("inbox/home/b.md", "The kids have a concert at school on Friday.")
    settings = {"families": {"inbox/home": "home"}, "priors": {"press": 0, "home": 1e6, "typo": 2}}
    report = workspace.run(server, settings)
    assert [ref["family"] for line in workspace.lines() for ref in line["sourceRefs"]] == ["home"]
    assert report.stats.dismissed == 1
    assert "'typo'" in report.warnings[0]


def test_learnings_are_lessons_only_and_merge_only_if_equal(workspace):
    workspace.fill(2).write("a.md", LESSON)
    workspace.write("b.md", f"Thanks for reading us. {LESSON}")
    workspace.write("c.md", "We learned that you should always test before you deploy.")
    workspace.write("d.md", "We learned that you should always deploy before you test.")
    workspace.run(learnings_budget=0)
    assert sorted(len(line["sourceRefs"]) for line in workspace.lines("learnings")) == [1, 1, 2]


def test_an_output_folder_is_read_through_its_current_results(tmp_path):
    examples = EXAMPLE.parent
    for name in ("mina-reaberta", "mina-reaberta-republicada", "festival-de-teatro"):
        apura.consolidate(examples / f"articles/{name}.json", examples / "profiles/serra.toml", tmp_path, {})
    stats = apura.distill_corpus(tmp_path, tmp_path, {}).stats
    assert (stats.items, stats.duplicates, stats.residue) == (2, 1, 1)
    refs = [ref for signal in read_signals(tmp_path) for ref in signal.source_refs]
    assert len({ref.path for ref in refs}) == 2
    by_default = CliRunner().invoke(main, ["distill", "--out", str(tmp_path), "--json"])
    assert json.loads(by_default.stdout)["stats"]["items"] == 2
    assert all(Path(ref.path).read_bytes().decode()[ref.start : ref.end] == ref.quote for ref in refs)


def test_the_summary_gives_the_url_of_a_signal_that_is_its_articles_headline(tmp_path):
    examples = EXAMPLE.parent
    article, profile = examples / "articles/miner-fined-for-spill.json", examples / "profiles/serra.toml"
    result = apura.consolidate(article, profile, tmp_path, {})
    shown = CliRunner().invoke(main, ["distill", "--out", str(tmp_path)]).stdout
    assert f"{result.title} ({result.url})" in shown


def test_the_output_is_never_read_as_corpus(workspace):
    for out in (workspace.fill(1).corpus / "apura-out", workspace.corpus):
        workspace.out = out
        assert [workspace.run().stats.files for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("budget", [-1, float("nan"), float("inf"), "much"])
def test_a_budget_must_be_an_amount(workspace, budget):
    with pytest.raises(ApuraError) as error:
        workspace.run(budget=budget)
    assert error.value.code is ErrorCode.INVALID_INPUT
    assert not workspace.out.exists()


def test_the_command_answers_people_and_programs(workspace, monkeypatch):
    monkeypatch.chdir(workspace.fill(2).corpus.parent)
    shown = CliRunner().invoke(main, ["distill", "corpus"])
    assert "T0 triage" in shown.stderr
    assert all(part in shown.stdout for part in ("2 kept as the residue", "Spent $0.0000", news(0)))
    plain = CliRunner().invoke(main, ["distill", "corpus", "--json"]).stdout
    assert json.loads(plain)["t1BudgetBlocked"] == 0
    assert "routes" not in plain
    assert "learning" not in (plain + shown.output).lower()
    assert not Path("apura-out/learnings.jsonl").exists()
    both = json.loads(
        CliRunner().invoke(main, ["distill", "corpus", "--json", "--learnings-budget", "0"]).stdout
    )
    assert both["routes"]["learnings"] == {"budgetUsd": 0, "spentUsd": 0, "budgetBlocked": 0}
    assert CliRunner().invoke(main, ["distill", "missing"]).exit_code == 2
