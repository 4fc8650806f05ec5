import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from apura.contracts.distill import SignalType
from apura.distill.tiers.context import ItemOpening, SentenceContext, sentence_context
from apura.distill.tiers.heads import NEWS_LABELS, READER_LABELS, STANCE_LABELS, TRIAGE_LABELS
from training.pii.filling import Filler
from training.signals import articles, parties
from training.signals.head import Head, Sentences, Wording, fit
from training.signals.news import OPENING, is_held_out, news_sentences
from training.signals.pools import Documents, pools
from training.signals.written import LANGUAGES, labelled, templates
from training.states import cached_states

# For each pool: the share of its documents, those least like business, that serve as counter-examples, and
# how many of their sentences. Choosing by document keeps the hard cases, such as a football score.
_OTHER = {
    "pages": (0.35, 2400),
    "wikinews": (0.7, 2000),
    "politics": (0.8, 1200),
    "genres": (0.9, 1500),
    "en": (0.85, 600),
    "pt": (0.7, 800),
    "es": (1.0, 800),
}
_ENCODED_SHARE = 0.3
_LESSON_GAIN = 3
_NEWS_KINDS = ("major", "minor", "routine")
_HISTORY_COUNT = 270
# Put before a written event, each of these makes it history. The numbers say how many years ago.
_PAST = {
    "en": [("In {year}, ", 4), ("Back in {year}, ", 9), ("Last year, ", 0), ("Three years ago, ", 0)],
    "pt": [("Em {year}, ", 4), ("No ano passado, ", 0), ("Há cinco anos, ", 0), ("Em março de {year}, ", 2)],
    "es": [("En {year}, ", 4), ("El año pasado, ", 0), ("Hace dos años, ", 0), ("En junio de {year}, ", 7)],
}
_YEAR = 2024
# The Portuguese set was collected on these companies, and the reader must not learn their usual news.
_OVERREPRESENTED = ("Petrobras", "Vale", "Bradesco", "Banco do Brasil", "CSN", "Via Varejo")
_RENAMED_SHARE = 0.5
# Real news of these types seldom says that something went up or down.
_UNDIRECTED = {"acquisition", "deal", "financing", "investment", "reputation"}


@dataclass
class Example:
    text: str
    labels: list[str]
    """Signal types, `event` for news of an unknown type, `lesson`, a stance, or the labels of `news.txt`.

    After `about` come the labels of the headline that the text follows.
    """
    weight: float
    context: SentenceContext = SentenceContext(*[False] * len(SentenceContext._fields))  # noqa: RUF009

    def target(self, name: str) -> bool:
        is_event = {"none", "talk", "lesson"}.isdisjoint(self.labels)
        if name == "news":
            return is_event and self.labels[0] not in ("detail", "history")
        return is_event if name == "event" else name in self.labels

    def weight_for(self, name: str) -> float:
        """Return the weight for one of the model's labels, or 0 if the example does not tell."""
        first = self.labels[0]
        if first in (*STANCE_LABELS, "plain"):
            return self.weight * (name in STANCE_LABELS)
        if first == "about":
            headline = replace(self, labels=self.labels[1:])
            return (name in NEWS_LABELS) * headline.weight_for(name) * (1 if name in set(SignalType) else 0.6)
        match name:
            case "event":
                # Triage must keep the articles whose events stand amid such talk.
                return self.weight * (first != "talk")
            case "news":
                return self.weight
            case "lesson":
                # Lessons are few among the examples.
                return self.weight * (_LESSON_GAIN if self.target(name) else 1)
            case "major" | "routine":
                return self.weight * (first in _NEWS_KINDS)
            case "denied":
                return self.weight * (first in _NEWS_KINDS) * (1 if self.target(name) else 0.3)
            case "hedged":
                return 0.03 * (first == "major")
            case "up" | "down":
                return 0.1 * (not _UNDIRECTED.isdisjoint(self.labels) and first in _NEWS_KINDS)
        # Market wraps are so many that `market` would become the default.
        return (
            self.weight
            * (0.3 if first == "routine" else 1)
            * any(label in set(SignalType) for label in self.labels)
        )


def _tables(examples: list[Example], names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    targets = [[each.target(name) for name in names] for each in examples]
    return np.array(targets), np.array([[each.weight_for(name) for name in names] for each in examples])


def _known(texts: dict[str, Documents]) -> list[Example]:
    filler = Filler(0)
    examples = [
        Example(filler.fill(line, language)["text"], labels, 1 / fillings)
        for name, language in [*zip(LANGUAGES, LANGUAGES, strict=True), ("headlines", "pt")]
        for line, labels in templates(name)
        for fillings in [2 if "{" in line else 1]
        for _ in range(fillings)
    ]
    for pool, weight in {"pages": 0.5, "wikinews": 0.5, "politics": 0.5, "financial": 0.1}.items():
        found = labelled(sorted({sentence for document in texts[pool] for sentence in document}))
        # These were picked for looking like business, and so would teach too narrow an idea of it.
        examples += [Example(text, labels, 0.15 if labels == ["none"] else weight) for text, labels in found]
    return examples


def _real(shared: Path, chance: random.Random) -> list[Example]:
    """Return the labelled news that is not held out. A detail gets its article's type."""
    examples, types, filler = [], {}, Filler(3)
    for each in news_sentences(shared):
        if each.labels[0] in _NEWS_KINDS:
            types[each.article] = each.labels[1:2]
        labels = each.labels + (types.get(each.article, []) if each.labels == ["detail"] else [])
        if not is_held_out(each.article):
            text = each.text
            for name in _OVERREPRESENTED:
                if name in text and chance.random() < _RENAMED_SHARE:
                    text = text.replace(name, filler.fill("{org}", "pt")["text"])
            examples.append(Example(text, labels, 0.5 if labels[0] == "detail" else 1.0, each.context))
            if each.unread_lead:
                context = sentence_context(each.unread_lead, 1, OPENING, None)
                examples.append(Example(each.unread_lead, ["about", *labels], 0.5, context))
    return examples


def _history(chance: random.Random) -> Iterator[Example]:
    filler = Filler(1)
    for language in LANGUAGES:
        events = [line for line, labels in templates(language) if labels[0] in set(SignalType)]
        for line in chance.choices(events, k=_HISTORY_COUNT // len(LANGUAGES)):
            prefix, age = chance.choice(_PAST[language])
            line = line if line[0] == "{" else line[0].lower() + line[1:]
            text = prefix.format(year=_YEAR - age - chance.randrange(8)) + filler.fill(line, language)["text"]
            opening = ItemOpening(None, chance.randrange(2), is_article=False)
            yield Example(text, ["history"], 1.5, sentence_context(text, 0, opening, _YEAR))


def _stances() -> list[Example]:
    filler = Filler(2)
    return [Example(filler.fill(line, "en")["text"], labels, 2.0) for line, labels in templates("stances")]


def _triage(examples: list[Example]) -> Head:
    sentences = Sentences.static([each.text for each in examples])
    return fit(sentences, *_tables(examples, TRIAGE_LABELS), penalty=0.15)


def _other(texts: dict[str, Documents], known: list[Example], chance: random.Random) -> list[str]:
    """Sentences of the documents that a first model, taught that none is business, finds least like it."""
    anything = [chance.choice(chance.choice(texts[pool])) for pool in _OTHER for _ in range(300)]
    first = _triage(known + [Example(text, ["none"], 0.2) for text in anything])
    chosen = []
    for pool, (share, count) in _OTHER.items():
        documents = chance.sample(texts[pool], min(len(texts[pool]), 2 * count))
        samples = [chance.sample(each, min(len(each), 12)) for each in documents]
        scores = first(Sentences.static([text for each in samples for text in each])).max(dim=1).values
        means = torch.stack([each.mean() for each in scores.split([len(each) for each in samples])])
        kept = [text for at in means.argsort()[: int(share * len(means))] for text in documents[at]]
        chosen += chance.sample(kept, min(count, len(kept)))
    return chance.sample(chosen, len(chosen))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train distill's embedded models.")
    parser.add_argument("shared", type=Path)
    parser.add_argument("--cache", type=Path, default=Path(".cache/signals"))
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    chance = random.Random(0)
    texts = pools(arguments.shared, arguments.cache)
    known = _known(texts)
    other = _other(texts, known, chance)
    headlines = [Example(each[0], ["event"], 0.03) for each in chance.sample(texts["financial"], 2000)]
    real = _real(arguments.shared, chance)
    lighter = [
        replace(each, weight=(0.03 if each.context.is_headline else 0.3) * each.weight)
        for each in real
        if each.labels[0] != "about"
    ]
    _triage(known + headlines + lighter + [Example(text, ["none"], 0.12) for text in other]).save("triage")

    examples = known + [Example(text, ["none"], 0.3) for text in other[: int(_ENCODED_SHARE * len(other))]]
    for each in examples:
        is_headline = not each.text.endswith(".") and chance.random() < 0.7
        each.context = each.context._replace(
            is_headline=is_headline, is_first=not is_headline and chance.random() < 0.5
        )
    examples += [*real, *_history(chance), *_stances()]
    states = cached_states([each.text for each in examples], arguments.cache / "sentence-states.pickle")
    wording = Wording([each.text for each in examples], [each.context for each in examples])
    fit(Sentences.encoded(states), *_tables(examples, READER_LABELS), 0.2, wording).save("reader")
    parties.train(arguments.shared)
    articles.train(arguments.shared)


if __name__ == "__main__":
    main()
