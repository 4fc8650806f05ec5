import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apura.language.segment import fold, sentences, words


def pieces(split, text):
    return [text[start:end] for start, end in split(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀 Olá, R$ 1.000,00!", ["Olá", "R", "1.000,00"]),
        ("guarda-chuva d'água", ["guarda", "chuva", "d'água"]),
        ("東京に行く", ["東京", "に", "行く"]),
        (" … ", []),
    ],
)
def test_words(text, expected):
    assert pieces(words, text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["O Sr. Silva saiu 😀 cedo.", "Voltou às 10h."],
        ["The U.S. Senate met J. K. Rowling.", "Why?", "Nobody knows."],
        ["A Vale fechou a sede no Rio.", "Petrobras e Oi.", "Ambev subiu."],
        ["Falou um analista da Axi.", "Petrobras contratou a Nomad.", "Trump não."],
        ["Lo dijo Tyronn Lue.", "James jugó en la NFL.", "Prescott vio al Crl. García."],
        ["They deferred on that point.", "Boeing hired Kevin Roe.", "Airbus did not."],
        ["Sales fell in May.", "Boeing lost Gap.", "Airbus won."],
        ["Falou o Prof. Segundo Lima com a Profa. Ana e o dr. Caio na Av. Paulista.", "Ninguém viu."],
        ["La Sra. Pérez viajó a EE.UU.", "El Lic. Soto no."],
        ["Comprou a Vale S.A.", "A Klabin S.A. Celulose não."],
        ["Gen. Lee and Lt. Col. Ames sued Acme Inc.", "The case of Roe vs. Wade is No. 4."],
        ["Subiu 3.5% no ano.", "¿Y ahora?"],
        ["O BB caiu 0,65%.", "– VALE ON cedeu.", "- A Klabin S.A. - Papel subiu.", "— Foi bom. — disse ela."],
        ["10/06/2025 19h24Atualizado10/06/2025", "A Vale abre em 11/06/2025 10h00 a mina."],
        ["Read www.Example.com or example.org/news.Today for more.", "It uses ASP.NET here."],
    ],
)
def test_sentences(expected):
    assert pieces(sentences, "  " + " ".join(expected) + " ") == expected


def test_sentences_that_lost_their_space_are_split():
    expected = ["A Vale caiu em junho.", "Petrobras subiu, diz a sra.Lima ao jornal.", "É tudo."]
    assert pieces(sentences, "".join(expected)) == expected


def test_a_line_break_ends_a_sentence_even_after_an_abbreviation():
    assert pieces(sentences, "Vale S.A.\nLucro sobe") == ["Vale S.A.", "Lucro sobe"]


@given(st.text())
def test_sentences_hold_all_the_text_once_and_in_order(text):
    found = pieces(sentences, text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(each and each == each.strip() for each in found)


@given(st.text())
def test_words_hold_every_letter_and_digit(text):
    assert list(filter(str.isalnum, "".join(pieces(words, text)))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ITAÚ", "itau"),
        ("Straße", "STRASSE"),
        ("Łódź Ørsted", "lodz orsted"),
        ("İzmir", "izmir"),
        ("ΟΔΟΣ", "οδός"),
        ("Pe\xadtro", "ＰＥＴＲＯ"),
    ],
)
def test_fold_ignores_case_and_accents(one, other):
    assert fold(one) == fold(other) == fold(unicodedata.normalize("NFD", one))


@pytest.mark.parametrize(("one", "other"), [("かき", "がき"), ("कल", "कुल")])
def test_fold_keeps_marks_that_spell_a_word(one, other):
    assert fold(one) != fold(other)
