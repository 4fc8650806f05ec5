"""Words of personal data masked, on held-out documents: `python -m benchmarks.pii ../shared`."""

import random
import sys
import time
from collections import Counter
from pathlib import Path

from stdnum import iban, luhn
from stdnum.br import cpf

from apura.language.pii.redact import redact
from apura.language.segment import words
from training.datasets import read_set
from training.pii import sets
from training.pii.news import sample


def count(rows: list[dict]) -> Counter:
    """A personal word is masked only if all of it is, and any other if a part is."""
    counts: Counter = Counter()
    for row in rows:
        masked = {at for span in redact(row["text"]).spans for at in range(span.start, span.end)}
        labels = {
            at: sets.LABELS.get(kind, "other")
            for start, end, kind in row["spans"]
            for at in range(start, end)
        }
        for start, end in words(row["text"]):
            labelled = [at for at in range(start, end) if at in labels]
            label = labels[labelled[0]] if labelled else "unlabelled"
            group = "personal" if label in sets.PERSONAL else label
            counts[group] += 1
            if group == "personal":
                counts[group, "masked"] += masked.issuperset(labelled)
            else:
                counts[group, "masked"] += not masked.isdisjoint(range(start, end))
        counts["words"] += len(row["text"].split())
    return counts


def _share(counts: Counter, group: str) -> str:
    return f"{counts[group, 'masked'] / counts[group]:.3f} of {counts[group]:,}" if counts[group] else ""


def planted(chance: random.Random) -> list[dict]:
    """Well-formed values in several spellings, amid text in three languages."""

    def digits(size: int) -> str:
        return "".join(chance.choices("0123456789", k=size))

    rows = []
    for _ in range(50):
        person = next(each for _ in range(10**4) if cpf.is_valid(each := digits(11)))
        card = (stem := "4" + digits(14)) + luhn.calc_check_digit(stem)
        account = "PT" + iban.calc_check_digits(f"PT00{(number := digits(21))}") + number
        fours = [card[at : at + 4] for at in range(0, 16, 4)]
        email = f"{chance.choice(['ana.s', 'joão', 'x_y+z'])}{digits(2)}@mail{digits(1)}.example.com.br"
        for value in (
            person,
            cpf.format(person),
            card,
            " ".join(fours),
            "-".join(fours),
            account,
            iban.format(account),
            email,
        ):
            before, after = chance.choice(
                [("Use ", " today."), ("(", "), ok?"), ("Em 2026 ", " 15 vezes"), ("dato:", ".")]
            )
            rows.append(
                {"text": before + value + after, "spans": [[len(before), len(before + value), "IBAN_CODE"]]}
            )
    return rows


def firms(shared: Path) -> list[dict]:
    """Only one target of each headline is labelled, so nothing can be said of the other words."""
    trained = {row["text"] for row in sample(shared)}
    rows = [
        row
        for row in read_set(shared, "sentiment-sentfin")
        if row["start"] is not None and row["text"] not in trained
    ]
    return [
        {"text": row["text"], "spans": [[0, len(row["text"]), "other"], [row["start"], row["end"], "ORG"]]}
        for row in random.Random(0).sample(rows, 400)
    ]


def main(shared: Path) -> None:
    redact("Load the models first.")
    print("| Set | Personal words masked | Unlabelled masked | Organisations masked | Words a CPU second |")
    print("|---|---|---|---|---|")
    parts = {name: sets.rows(shared, language, held_out=True) for language, name in sets.SETS.items()}
    parts["planted e-mails, CPFs, cards and IBANs"] = planted(random.Random(0))
    parts["targets of SEntFiN headlines, mostly firms"] = firms(shared)
    for name, rows in parts.items():
        started = time.process_time()
        counts = count(rows)
        speed = counts["words"] / (time.process_time() - started)
        shares = " | ".join(_share(counts, group) for group in ("personal", "unlabelled", sets.ORGANISATION))
        print(f"| {name} | {shares} | {speed:,.0f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
