"""Floors for event grouping. The small set is model-written."""

import random
from datetime import date

import pytest

from apura.language.events.features import EventFeatures, event_features
from apura.language.events.pairs import same_event
from benchmarks.events import described, development_days, grouped, held_out_days, with_all
from training.events.days import pairs_of

# The event, the day of March, the headline and the body.
REPORTS = [
    ("sale", 2, "Voltara buys battery maker Lumeq for $420 million",
     "Voltara Energy agreed on Monday to acquire Lumeq Cells for $420 million in cash, its largest deal."),
    ("sale", 2, "Voltara compra a fabricante de baterias Lumeq por US$ 420 milhões",
     "A Voltara Energy fechou nesta segunda-feira a compra da Lumeq Cells, por US$ 420 milhões."),
    ("sale", 3, "Lumeq pasa a manos de Voltara",
     "El fabricante de baterías Lumeq Cells será adquirido por Voltara Energy por 420 millones de dólares."),
    ("chief", 3, "Voltara names Ines Duarte finance chief",
     "Voltara Energy appointed Ines Duarte as chief financial officer, replacing Tom Reed, who is retiring."),
    ("chief", 3, "Ines Duarte será a nova diretora financeira da Voltara",
     "A executiva Ines Duarte substitui Tom Reed, que se aposenta, no comando das finanças da Voltara."),
    ("fine", 4, "Serra Alta é multada em R$ 12 milhões por vazamento",
     "O Ibama multou a Mineração Serra Alta em R$ 12 milhões pelo vazamento de rejeitos no rio Pardo."),
    ("fine", 4, "Ibama pune mineradora por rejeitos no rio Pardo",
     "A Serra Alta terá de pagar R$ 12 milhões pelo acidente que contaminou o rio Pardo, decidiu o Ibama."),
    ("fine", 5, "Brazil fines miner Serra Alta over tailings spill",
     "Brazil's regulator Ibama fined Serra Alta 12 million reais for a spill into the Pardo river."),
    ("altavia", 4, "Altavia profit rises 12% in the third quarter",
     "Altavia reported a net profit of $80 million for the third quarter, up 12%, and kept its forecast."),
    ("brontec", 4, "Brontec profit rises 12% in the third quarter",
     "Brontec reported a net profit of $80 million for the third quarter, up 12%, and kept its forecast."),
    ("wednesday", 4, "Ibovespa fecha em alta de 0,8% com bancos",
     "O Ibovespa subiu 0,82% nesta quarta-feira, aos 131.450 pontos, com giro de R$ 21,3 bilhões."),
    ("wednesday", 4, "Bolsa sobe e retoma os 131 mil pontos",
     "Puxado pelos bancos, o Ibovespa terminou a quarta-feira em alta de 0,82%, aos 131.450 pontos."),
    ("thursday", 5, "Ibovespa fecha em alta de 0,3% com bancos",
     "O Ibovespa subiu 0,31% nesta quinta-feira, aos 131.857 pontos, com giro de R$ 18,9 bilhões."),
]  # fmt: skip


def test_written_reports_are_grouped_across_languages_but_not_companies_or_days():
    features = [event_features(title, body, date(2026, 3, day)) for _, day, title, body in REPORTS]
    found = pairs_of(grouped((str(at), each) for at, each in enumerate(features)))
    same = pairs_of([str(at) for at, each in enumerate(REPORTS) if each[0] == name] for name, *_ in REPORTS)
    assert found <= same
    assert len(found) >= len(same) - 1


def chance(report, other, *background):
    return same_event(report, [other, *background])[0]


def test_a_pair_counts_for_less_if_it_shares_only_what_the_other_reports_share():
    story = (
        "The strike at Voltara's Porto Claro battery plant began on Monday, after talks on pay broke down."
    )
    first, second, *rest = (
        event_features(f"Voltara strike: {news}", f"{news}. {story}", date(2026, 3, 4))
        for news in (
            "mayor urges both sides to talk",
            "carmakers fear a shortage of cells",
            "union sets up a hardship fund",
            "shares fall to a two-year low",
            "judge refuses to ban pickets",
            "suppliers send drivers home",
        )
    )
    unrelated = [event_features(title, body, date(2026, 3, 4)) for _, _, title, body in REPORTS[5:9]]
    assert chance(first, second, *rest) < chance(first, second, *unrelated) - 0.1


def test_one_outlet_seldom_reports_an_event_twice_unless_it_is_the_only_one():
    first, second, third = (event_features(*REPORTS[at][2:], date(2026, 3, 4)) for at in (5, 6, 8))

    def with_outlets(*outlets):
        return chance(*map(EventFeatures.from_outlet, (first, second, third), outlets))

    assert with_outlets("a.example", "a.example", "b.example") < with_outlets(
        "a.example", "b.example", "b.example"
    )
    assert with_outlets("a.example", "a.example", "a.example") == pytest.approx(
        with_outlets(None, None, None)
    )


def test_reports_without_words_join_nothing():
    features = [event_features(text, text, None).from_outlet("a.example") for text in ("", "...", "")]
    assert len(grouped((str(at), each) for at, each in enumerate(features))) == len(features)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "min_precision", "min_f1"), [("held out", 0.87, 0.85), ("events-pt", 0.86, 0.77)]
)
def test_real_days_in_date_order_and_in_random_order(shared, name, min_precision, min_f1):
    days = (
        development_days(shared) if name == "events-pt" else with_all(held_out_days(shared))["All held out"]
    )
    reports = described(days.reports)
    for order in reports, random.Random(0).sample(reports, len(reports)):
        precision, _, f1 = days.scores(grouped(order))
        assert precision >= min_precision
        assert f1 >= min_f1
