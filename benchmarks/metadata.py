"""Metadata and mojibake repair beside their peers: `python -m benchmarks.metadata ../shared`."""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import ftfy

from apura.contracts.metadata import MetadataField
from apura.hygiene.metadata.agreed import PUBLISHED
from apura.hygiene.metadata.dates import MODIFIED
from apura.hygiene.repairs.mojibake import ungarble
from benchmarks.page_scores import score_page
from training.metadata import Task, tasks
from training.metadata_examples import GOLD, Example, examples

VIEWS = {"page": "Apura, from the page", "extractors": "Apura, from the three extractors alone"}
PEERS = {
    "trafilatura": {"title": "title", "date": "date", "authors": "author"},
    "newspaper4k": {"title": "title", "date": "publish_date", "authors": "authors"},
    "readability": {"title": "short_title", "authors": "author"},
}


def answers(trained: Iterable[Task]) -> Iterator[tuple[str, Example, MetadataField, list[str]]]:
    """Yield a system, a page, a field and the values given. Apura's models never saw the page's site."""
    for task in trained:
        for example, choices in zip(task.examples, task.held_out_choices(), strict=True):
            if example.view not in VIEWS or example.row["set"] == "written":
                continue
            yield (
                VIEWS[example.view],
                example,
                task.field,
                [each.option.value for each in choices if each.chosen],
            )
            for peer, output in example.row.get("outputs", {}).items() if example.view == "page" else ():
                value = (output or {}).get(PEERS[peer].get(GOLD[task.field]))
                values = value if isinstance(value, list) else [str(value)] if value else []
                yield peer, example, task.field, [each for each in values if each != "[no-author]"]


def metadata_table(trained: Iterable[Task]) -> Iterator[str]:
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for system, example, field, values in answers(trained):
        row, name = example.row, GOLD[field]
        if field is MetadataField.AUTHOR and example.is_labelled(field):
            marks[system]["authors, right or none"].append(not values or example.is_right(field, values))
        if row["set"] in ("pt", "es"):
            if example.is_labelled(field):
                is_right = example.is_right(field, values)
                marks[system][f"{name}, {row['set']}"].append(is_right)
                if field is MetadataField.AUTHOR and row[name]:
                    marks[system][f"{name}, {row['set']}, signed pages"].append(is_right)
        elif row.get(name):
            value = values if field is MetadataField.AUTHOR else "".join(values[:1])
            is_right = score_page({"id": row["id"], name: row[name]}, {name: value})[name]
            marks[system][name].append(is_right)
            if field is MetadataField.DATE and not is_labelled_with_update(example):
                marks[system]["date, without updates"].append(is_right)
        elif row["set"] == "wcxb":
            marks[system][f"no {name}"].append(not values)
    yield "| System | Measure | Pages | Accuracy |"
    yield "|---" * 4 + "|"
    for system, own in sorted(marks.items()):
        yield from (
            f"| {system} | {name} | {len(own[name])} | {fmean(own[name]):.3f} |" for name in sorted(own)
        )


def is_labelled_with_update(example: Example) -> bool:
    """Whether the label is a declared day of modification that follows a declared publication."""
    label, declared = example.row["date"][:10], example.page().declared["date"]
    is_modified = any(each.origin in MODIFIED and each.text[:10] == label for each in declared)
    return is_modified and any(each.origin in PUBLISHED and each.text[:10] < label for each in declared)


def mojibake_table(labelled: Sequence[Example], count: int = 3_000) -> Iterator[str]:
    """Real paragraphs that neither system would change, garbled as a browser would show them."""
    blocks = (block for each in labelled if each.view == "trafilatura" for block in each.blocks)
    texts = sorted({block.text[:200] for block in blocks if not block.text[:200].isascii()})
    texts = [
        text for text in Random(0).sample(texts, count) if ungarble(text) == ftfy.fix_encoding(text) == text
    ]
    yield f"| System | Restored, of {len(texts):,} garbled paragraphs |"
    yield "|---|---|"
    for system, repair in (("Apura", ungarble), ("ftfy.fix_encoding", ftfy.fix_encoding)):
        share = fmean(repair(text.encode().decode("sloppy-windows-1252")) == text for text in texts)
        yield f"| {system} | {share:.3f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/")
    shared = parser.parse_args().shared
    labelled = list(examples(shared))
    print(*metadata_table(tasks(labelled)), "", *mojibake_table(labelled), sep="\n")
