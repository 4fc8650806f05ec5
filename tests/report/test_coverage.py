import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import apura.report
from apura.report.coverage import timeline


@pytest.mark.parametrize(
    ("last", "unit", "periods"),
    [
        ("2026-01-01", "day", 1),
        ("2026-01-31", "day", 31),
        ("2026-04-01", "week", 14),
        ("2027-06-01", "month", 18),
        ("2040-01-01", "year", 15),
    ],
)
def test_the_timeline_takes_the_finest_unit_that_fits(last, unit, periods):
    made = timeline(
        [
            SimpleNamespace(day="2026-01-01", sentiment="negative"),
            SimpleNamespace(day=last, sentiment="neutral"),
        ]
    )
    assert (made.unit, len(made.periods)) == (unit, periods)
    assert sum(period.sentiments.total() for period in made.periods) == 2


def test_both_languages_have_every_word():
    folder = Path(apura.report.__file__).parent / "words"
    english, portuguese = (
        tomllib.loads((folder / f"{lang}.toml").read_text("utf-8")) for lang in ("en", "pt")
    )
    assert english.keys() == portuguese.keys()
