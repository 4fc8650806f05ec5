"""T0 and the signal types, through the offline funnel: `python -m benchmarks.distill ../shared [dev]`."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from apura.contracts.distill import SignalType, Stats
from apura.distill.funnel import distill_corpus
from apura.distill.records import read_signals
from apura.distill.tiers.heads import news_logits
from apura.distill.tiers.names import find_names
from apura.language.encoder.vectors import token_states
from apura.language.segment import without_possessive
from benchmarks.distill_data import events, other_texts
from training.signals.news import is_held_out, news_sentences
from training.signals.parties import named_sentences


def distilled(texts: Iterable[str]) -> tuple[Stats, dict[int, str]]:
    """Return the counts of a run, and the type found in each text that gives a signal."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = Path(folder, "corpus"), Path(folder, "out")
        corpus.mkdir()
        for number, text in enumerate(texts):
            (corpus / f"{number}.txt").write_text(text, encoding="utf-8")
        report = distill_corpus(corpus, out, {}, offline=True)
        types = {
            int(Path(ref.path).stem): str(each.type) for each in read_signals(out) for ref in each.source_refs
        }
        return report.stats, types


def sentence_types(rows: list[dict]) -> tuple[float, float]:
    """Distill each sentence as a file. Return the share that gives a signal, and that of right types."""
    _, types = distilled(row["text"] for row in rows)
    return len(types) / len(rows), sum(kind in rows[at]["types"] for at, kind in types.items()) / len(types)


def held_out_news(shared: Path) -> tuple[int, float, float, float]:
    """Return the number of held-out sentences, precision and recall of news, and accuracy of types."""
    rows = [each for each in news_sentences(shared) if is_held_out(each.article)]
    scored = [(each.labels, news_logits(each.text, token_states(each.text), each.context)) for each in rows]
    news = [(labels, logits) for labels, logits in scored if len(labels) > 1]
    right = sum(logits["news"] > 0 for _, logits in news)
    typed = sum(max(SignalType, key=logits.__getitem__) == labels[1] for labels, logits in news)
    return (
        len(rows),
        right / sum(logits["news"] > 0 for _, logits in scored),
        right / len(news),
        typed / len(news),
    )


def held_out_names(shared: Path) -> tuple[float, float]:
    """Return precision and recall of whole names. Only runs of capitalised words were labelled."""
    right = found = wanted = 0
    for each in named_sentences(shared):
        if is_held_out(each.article):
            labelled = {
                without_possessive(each.text[a:b]) for a, b in each.names if each.text[a - 1 : a] != "("
            }
            names = set(map(without_possessive, find_names(each.text, token_states(each.text), each.body)))
            right, found, wanted = right + len(names & labelled), found + len(names), wanted + len(labelled)
    return right / found, right / wanted


def main(shared: Path, part: str = "final") -> None:
    print(
        "{} held-out sentences: news precision {:.3f}, recall {:.3f}; types {:.3f}\n".format(
            *held_out_news(shared)
        )
    )
    print("Held-out names: precision {:.3f}, recall {:.3f}".format(*held_out_names(shared)))
    rows = [row for row in events(shared, part) if row["types"]]
    print("SENTiVENT: {:.3f} give a signal, of which {:.3f} have a right type".format(*sentence_types(rows)))
    print("\n| Text with no business news | Items | Dismissed by T0 |\n|---|---|---|")
    for name, texts in other_texts(shared).items():
        stats, _ = distilled(texts)
        items = stats.dismissed + stats.residue
        print(f"| {name} | {items} | {stats.dismissed / items:.3f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
