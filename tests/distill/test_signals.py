import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

import apura
from apura.cli.main import main
from apura.distill.records import read_signals
from apura.distill.tiers.articles import article_logits
from tests.distill.workspace import FIRMS, news

TAKEOVER = {
    "2026-03-02": (
        "Banco do Litoral buys Lumeq Cells for $420 million",
        "Banco do Litoral agreed on Monday to acquire battery maker Lumeq Cells for $420 million in cash. "
        "In 2014, Lumeq Cells laid off 300 workers and closed its plant in Ohio.",
    ),
    "2026-03-03": (
        "Banco do Litoral to take over Lumeq Cells",
        "Banco do Litoral will pay $420 million for Lumeq Cells, a maker of batteries, the lender said.",
    ),
}


def article(workspace, name, day, title, body):
    return workspace.write(f"{name}.md", f"---\ndate: {day}\n---\n# {title}\n\n{body}\n")


@pytest.fixture
def week(workspace):
    for day, (title, body) in TAKEOVER.items():
        article(workspace, day[-2:], day, title, body)
    body = "Halcyon Foods named Ines Duarte as its chief executive on Friday, after her predecessor resigned."
    article(workspace, "chief", "2026-03-06", "Halcyon Foods names a new chief executive", body)
    return workspace


def test_an_event_is_one_signal_with_its_date_whole_names_and_all_sources(week):
    week.run()
    takeover, chief = read_signals(week.out)
    assert (takeover.type, takeover.date) == ("acquisition", date(2026, 3, 2))
    assert takeover.entities == ["Banco do Litoral", "Lumeq Cells"]
    assert len({ref.path for ref in takeover.source_refs}) == 2
    assert (chief.type, takeover.importance > chief.importance) == ("employment", True)


def test_entity_and_since_narrow_one_run_and_lose_nothing(week):
    def types(*options):
        CliRunner().invoke(main, ["distill", str(week.corpus), "--out", str(week.out), *options])
        return [signal.type for signal in read_signals(week.out)]

    assert types("--entity", "halcyon foods") == ["employment"]
    assert types("--entity", "Lumeq") == ["acquisition"]
    # The takeover's second report is in the period, but the event is not new.
    assert types("--since", "2026-03-03") == ["employment"]
    assert types("--since", "yesterday") == []
    assert types() == ["acquisition", "employment"]


def test_an_llm_reads_only_what_is_selected(week, server):
    week.write("undated.md", "Halcyon Foods said quarterly revenue rose 4%.")
    report = week.run(models={"distill_t1": server.model()}, budget=1, entity="Halcyon", since="2026-03-01")
    assert [("Ines" in call.data or "PERSON" in call.data) for call in server.calls] == [True]
    assert "undated" in report.warnings[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"---\r\nDate: '2026-03-04T09:00:00Z'\r\n---\r\n{news(0)}"),
        ("a.md", f"---\nupdated: 2026-05-01\ndate: March 4, 2026\n---\n{news(0)}"),
        ("2026-03-04-notes.txt", news(0)),
        ("a.txt", "04/03/2026\n\nA Velmar teve lucro líquido de R$ 310 milhões no trimestre, alta de 18%."),
        ("a.json", json.dumps({"crawled": "2026-05-01", "text": news(0), "publishedAt": "2026-03-04 09:00"})),
    ],
)
def test_a_date_is_read_as_people_write_it(workspace, name, content):
    workspace.write(name, content)
    workspace.run()
    assert [line["date"] for line in workspace.lines()] == ["2026-03-04"]


def test_the_same_words_weeks_apart_are_two_events(workspace):
    for day in ("2026-01-05", "2026-04-06"):
        article(
            workspace, day, day, "Velmar raises diesel prices", f"Velmar raised the price of diesel on {day}."
        )
    assert workspace.run().stats.signals == 2


def test_notes_from_one_template_give_a_signal_for_each_company(tmp_path):
    for firm in FIRMS[:4]:
        paragraphs = [
            f"{firm} reported a net profit of $80 million for the third quarter, up 12% from a year earlier.",
            "Revenue rose on stronger demand in all regions, while costs were in line with forecasts.",
            "The company kept its forecast for the year, and will hold a call with investors on Thursday.",
        ]
        body = "".join(f"<p>{each}</p>" for each in paragraphs)
        page = f"<html><body><article><h1>{firm} quarterly profit rises</h1>{body}</article></body></html>"
        apura.consolidate(
            apura.prepare(page, url=f"https://news.example/{firm}"), {"name": firm}, tmp_path, {}
        )
    apura.distill_corpus(tmp_path, tmp_path, {})
    assert sorted(signal.entities[0] for signal in read_signals(tmp_path)) == list(FIRMS[:4])


@pytest.mark.parametrize("away", ["other corpus", "emptied corpus", "emptied subfolder"])
def test_signals_of_a_folder_that_is_away_stay_until_they_are_dropped(workspace, tmp_path, away):
    workspace.fill(2).run()
    shutil.move(workspace.corpus / "news", tmp_path / "elsewhere")
    if away == "other corpus":
        workspace.corpus.rmdir()
        workspace.corpus = tmp_path / "other"
    if away != "emptied corpus":
        workspace.write("bread.md", "Mix the flour, water and salt.")
        (workspace.corpus / "news").mkdir()
    report = workspace.run()
    assert (report.stats.signals, "--drop-missing" in report.warnings[0]) == (2, True)
    report = workspace.run(drop_missing=True)
    assert (report.stats.signals, report.warnings) == (0, [])


def test_a_moved_corpus_is_cited_at_its_new_place(workspace, tmp_path):
    workspace.fill(2).run()
    workspace.corpus = workspace.corpus.rename(tmp_path / "moved")
    assert workspace.run().warnings == []
    assert [["moved" in ref["path"] for ref in line["sourceRefs"]] for line in workspace.lines()] == [
        [True]
    ] * 2


def test_a_record_is_read_from_its_title_whatever_the_order_of_its_keys(workspace):
    title, text = TAKEOVER["2026-03-02"]
    workspace.write("a.json", json.dumps({"outlet": "The Northern Ledger", "text": text, "title": title}))
    workspace.run()
    assert [line["statement"] for line in workspace.lines()] == [title]


def test_a_market_wrap_and_an_analysis_give_no_signal(workspace):
    body = "O Ibovespa subiu 0,82% nesta quarta-feira, aos 131.450 pontos, puxado por Velmar e bancos."
    article(workspace, "wrap", "2026-03-04", "Ibovespa fecha em alta com Velmar e bancos", body)
    body = "Para analistas, a ação da Velmar está barata e pode ser uma boa aposta para o longo prazo."
    article(workspace, "view", "2026-03-04", "Vale a pena comprar ações da Velmar? Veja a análise", body)
    stats = workspace.run().stats
    assert (stats.residue, stats.signals) == (2, 0)


def test_reworded_headlines_join_and_opposite_ones_do_not(workspace):
    lead = "A Velmar {} de R$ 590 milhões no terceiro trimestre, informou a empresa nesta quarta-feira."
    for name, title, result in [
        ("a", "Velmar reverte prejuízo e tem lucro líquido de R$ 590 milhões no trimestre", "teve lucro"),
        ("b", "Velmar (VELM3) reverte prejuízo e tem lucro de R$ 590 mi no 3T25", "registrou lucro"),
        ("c", "Velmar reverte lucro e tem prejuízo líquido de R$ 590 milhões no trimestre", "teve prejuízo"),
    ]:
        article(workspace, name, "2026-03-04", title, lead.format(result))
    workspace.run()
    cited = [sorted({Path(ref["path"]).stem for ref in line["sourceRefs"]}) for line in workspace.lines()]
    assert sorted(cited) == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("title", "body", "names"),
    [
        (
            "Vale fecha mina de manganês Por Reuters",
            "A Vale vai fechar uma mina de manganês em junho. A produção da Vale já vinha caindo.",
            ["Vale"],
        ),
        (
            "Velmar nomeia Paulo Sousa e Mello como novo presidente",
            "A Velmar nomeou Paulo Sousa e Mello como presidente. O mandato de Sousa e Mello começa em maio.",
            ["Velmar", "Paulo Sousa e Mello"],
        ),
    ],
)
def test_the_body_settles_which_words_of_a_headline_are_names(workspace, title, body, names):
    article(workspace, "a", "2026-03-04", title, body)
    workspace.run()
    assert [line["entities"] for line in workspace.lines()] == [names]


def test_a_long_run_of_combining_marks_is_refused(workspace):
    workspace.fill(1).write("marks.txt", "Velmar a" + "\u0301\u0316" * 100_000)
    stats = workspace.run().stats
    assert (stats.signals, "combining marks" in stats.unreadable[0].message) == (1, True)


@pytest.mark.parametrize(
    ("title", "buyer", "target", "signals"),
    [
        ("Lumeq Cells is sold to Voltara Energy", "Voltara Energy", "Lumeq Cells", 1),
        ("Lumeq Cells acquires Voltara Energy", "Lumeq Cells", "Voltara Energy", 2),
    ],
)
def test_the_leads_settle_whether_two_names_changed_roles(workspace, title, buyer, target, signals):
    body = "Voltara Energy agreed on Monday to acquire Lumeq Cells for $420 million in cash."
    article(workspace, "a", "2026-03-02", "Voltara buys battery maker Lumeq", body)
    body = f"{buyer} will buy {target} for $420 million, the two companies said on Monday."
    article(workspace, "b", "2026-03-02", title, body)
    assert workspace.run().stats.signals == signals


def test_quotes_leave_out_a_caption_and_a_timestamp_before_the_lead(workspace):
    lead = "A Velmar registrou lucro líquido de R$ 328 milhões no primeiro trimestre, alta de 23%."
    body = f"Fachada da sede da empresa, em São Paulo.\n\nPor Ana Reis 15/05/2025 17h55 {lead}"
    article(workspace, "a", "2025-05-15", "Lucro da Velmar cresce 23% no primeiro trimestre", body)
    workspace.run()
    assert [ref["quote"] for line in workspace.lines() for ref in line["sourceRefs"][1:]] == [lead]


def test_the_words_of_an_article_count_for_its_type_and_against_comment():
    ruling = article_logits("The judge ruled on Monday that the lawsuit may go to trial, prosecutors said.")
    advice = article_logits("Veja por que você deve investir: saiba quais são as melhores dicas e entenda.")
    assert (max(ruling, key=ruling.__getitem__), advice["news"] < 0) == ("legal", True)
    assert not any(article_logits("").values())


def test_a_roundup_gives_no_signal(workspace):
    title = "Velmar quita US$ 5 bi em dívidas, Brontec emitirá debêntures, Halcyon conclui recuperação e mais"
    article(workspace, "a", "2026-03-04", title, "A Velmar quitou US$ 5 bilhões em dívidas nesta segunda.")
    stats = workspace.run().stats
    assert (stats.residue, stats.signals) == (1, 0)


def test_places_and_job_titles_are_no_entities(workspace):
    body = "Brontec said on Friday that Chief Executive Alan Reeve will leave its office in Ohio. "
    title = "Brontec Chief Executive Alan Reeve resigns in Ohio"
    article(
        workspace, "a", "2026-03-04", title, body + "Its plants in Ohio stay open, and Ohio keeps its jobs."
    )
    workspace.run()
    assert [line["entities"] for line in workspace.lines()] == [["Brontec", "Alan Reeve"]]
