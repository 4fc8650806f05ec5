"""Floors for triage, and for the reader's news and types. The small set is model-written."""

from collections import Counter

import pytest

from benchmarks.distill import distilled, held_out_names, held_out_news
from benchmarks.distill_data import other_texts
from benchmarks.distill_lists import FINAL, judged

NEWS = [
    ("acquisition", "Norvik Marine agreed to take over its smaller rival Tidewell for $310 million."),
    ("acquisition", "A Cerâmica Itaguara vendeu sua unidade de pisos para o grupo Marelli."),
    ("product", "Lumetra presentó un nuevo teléfono plegable para el mercado mexicano."),
    ("product", "Pellam Motors is recalling 40,000 vans over faulty brakes."),
    ("deal", "A Rodonorte assinou contrato de cinco anos para transportar a soja da Agrovale."),
    ("deal", "Oriel Systems and Banco Austral formed a partnership on mobile payments."),
    ("employment", "Textiles Maresa despedirá a 450 trabajadores antes de junio."),
    ("employment", "A Vintel nomeou Clara Moura como diretora financeira."),
    ("investment", "Corvane will invest $2 billion in its network over three years."),
    ("investment", "A Celusul vai investir R$ 800 milhões em novas florestas."),
    ("financing", "Aguas del Norte emitió bonos por 500 millones de dólares."),
    ("financing", "Halcyon Foods filed for an initial public offering on Tuesday."),
    ("facility", "A Metalbrás vai fechar sua fábrica de Sorocaba."),
    ("facility", "Tiendas Olmo abrió un centro de distribución en Querétaro."),
    ("legal", "A federal court fined Brontec $14 million for price fixing."),
    ("legal", "La fiscalía demandó a Minera Colca por contaminar un río."),
    ("results", "O lucro da Transvia caiu 31% no segundo trimestre."),
    ("results", "Galdor raised its revenue forecast after a strong quarter."),
    ("market", "Las acciones de Cementos Lira cayeron 9% en la bolsa."),
    ("market", "Moody's downgraded Fenwick Group to junk on Monday."),
    ("economy", "A inflação do Brasil subiu 0,6% em março."),
    ("economy", "El banco central recortó la tasa de interés a 4,5%."),
    ("reputation", "Dunmore apologised after an advertisement caused a boycott."),
    ("reputation", "A Elvatix doou R$ 5 milhões às vítimas das enchentes."),
]
NOT_NEWS = [
    "In 1998, Norvik Marine bought a shipyard in Bergen.",
    "Há dez anos, a Metalbrás demitiu 200 funcionários.",
    "Should you buy bank shares now?",
    "Veja as cinco ações preferidas dos analistas para o mês.",
    "Invertir con paciencia suele dar mejores resultados.",
]
NOT_BUSINESS = [
    "Stir the onions until they are golden, then add the rice.",
    "The striker scored twice in the second half.",
    "A menina passou a tarde lendo no jardim da avó.",
    "O paciente chegou com febre e dor de garganta.",
    "Mañana lloverá en el sur y bajarán las temperaturas.",
    "La novela cuenta la vida de tres hermanas en un pueblo.",
]


def test_written_news_gives_signals_of_the_right_type():
    _, types = distilled(text for _, text in NEWS)
    assert sum(types.get(at) == kind for at, (kind, _) in enumerate(NEWS)) >= 20


def test_written_history_and_advice_give_no_signal():
    assert len(distilled(NOT_NEWS)[1]) <= 1


def test_triage_dismisses_written_text_that_is_not_about_business():
    stats, signals = distilled(NOT_BUSINESS)
    assert (stats.dismissed >= 5, signals) == (True, {})


@pytest.mark.real_data
def test_held_out_news(shared):
    _, precision, recall, types = held_out_news(shared)
    assert (precision >= 0.8, recall >= 0.82, types >= 0.77) == (True, True, True)


@pytest.mark.real_data
def test_triage_dismisses_real_text_that_is_not_about_business(shared):
    stats, _ = distilled(
        text for texts in other_texts(shared).values() for text in texts[:: len(texts) // 40 or 1]
    )
    assert stats.dismissed / (stats.dismissed + stats.residue) >= 0.78


@pytest.mark.real_data
def test_the_top_signals_of_held_out_weeks(shared):
    verdicts = sum((counts for _, counts, _ in judged(shared, FINAL)), Counter())
    assert (verdicts["good"] / verdicts.total() >= 0.7, verdicts["good"] >= 70) == (True, True)


@pytest.mark.real_data
def test_held_out_names(shared):
    precision, recall = held_out_names(shared)
    assert (precision >= 0.86, recall >= 0.89) == (True, True)
