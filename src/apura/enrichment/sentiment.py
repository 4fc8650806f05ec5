"""Judge what an article does to the entity's reputation, and find the sentences that decide it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from apura.contracts.decisions import Decision, Evidence, Sentiment
from apura.contracts.ecp import Profile
from apura.gate.article_index import ArticleIndex, NameMatch, index_article
from apura.gate.classify import assess, decide
from apura.gate.entity_model import SENTIMENT, SENTIMENTS, SentenceScores, read_mentions, score_window
from apura.gate.mentions import mentions_in, own_mentions
from apura.gate.quotes import statements, top_quotes
from apura.gate.thresholds import THRESHOLDS
from apura.gate.windows import opening_window
from apura.hygiene.cleaned import Cleaned
from apura.language.arrays import load_weights, softmax
from apura.language.encoder.vectors import embed

WEIGHTS = Path(__file__).with_name("weights") / "sentiment.npz"

# No second window is read if the first gives a label this probability. Later text rarely undoes bad news.
_SETTLED = (0.6, 0.95, 0.85)
# A sentence is quoted if it added this share of what the strongest one did.
_MIN_SHARE = 0.35
# What it costs to miss each label. Missed bad news is worse than a false alarm, and in an article the routine
# sentences dilute good news. These were chosen on the labelled streams and the public sets.
_ARTICLE_COSTS = (2.3, 1.0, 4.0)
_SENTENCE_COSTS = (1.0, 1.0, 1.4)
# The model learnt that text is neutral unless it bears on a name, so with no name it says so too readily.
_TONE_COSTS = (1.0, 0.03, 1.0)
# How often an article on a topic or a rival is neutral for the entity, in the labelled streams.
_NEUTRAL_CONTEXT = 0.9
# Without the entity's name the answer is an inference, however clear the text.
_MAX_UNNAMED_CONFIDENCE = 0.6


@dataclass(frozen=True)
class SentimentResult:
    sentiment: Sentiment
    confidence: float
    evidence: tuple[Evidence, ...]


def judge_sentiment(cleaned: Cleaned, profile: Profile) -> SentimentResult:
    """Read what is said of the entity, or of a related one that is the subject and shares its fortunes."""
    index = index_article(cleaned)
    own = own_mentions(index, profile)
    is_named = bool(own) and own[0].genuine
    related = [each for each in mentions_in(index, profile) if each.related and each.genuine]
    if related or (profile.topics and not is_named):
        assessment = assess(cleaned, profile)
        if (
            not is_named
            or decide(assessment, THRESHOLDS[profile.gate]).decision is Decision.CONTEXTUAL_INHERENT
        ):
            allies = {each.name for each in profile.related if shares_fortunes(each.relation)}
            if allied := [
                each for each in related if each.name == assessment.context.name and each.name in allies
            ]:
                return _judge(index, read_sections(index, allied), _MAX_UNNAMED_CONFIDENCE)
            if not is_named:
                return SentimentResult(
                    Sentiment.NEUTRAL, _NEUTRAL_CONTEXT, top_quotes(assessment.context.evidence)
                )
    if own:
        # The caller asks about this entity, so even a doubtful use of its name is the best sign there is.
        return _judge(index, read_sections(index, own), 1.0 if is_named else _MAX_UNNAMED_CONFIDENCE)
    if window := opening_window(index):
        return _judge(index, score_window(window), _MAX_UNNAMED_CONFIDENCE, _TONE_COSTS)
    return SentimentResult(Sentiment.NEUTRAL, round(1 / len(SENTIMENTS), 3), ())


def read_sections(index: ArticleIndex, matches: Sequence[NameMatch]) -> SentenceScores:
    """Return the scores of the sentences that speak of the entity."""
    windows = read_mentions(index, matches)
    first = next(windows)
    if (softmax(first.logits(SENTIMENT)) < _SETTLED).all() and (second := next(windows, None)):
        return SentenceScores(first.quotes + second.quotes, np.vstack([first.rows, second.rows]))
    return first


@lru_cache(maxsize=1024)
def shares_fortunes(relation: str) -> bool:
    """Whether news of such a related entity is the entity's too: a subsidiary's is, and a rival's is not."""
    weights = load_weights(WEIGHTS)["relation"]
    return not relation.strip() or bool(embed([relation])[0] @ weights[:-1] + weights[-1] > 0)


def _judge(
    index: ArticleIndex, scores: SentenceScores, max_confidence: float, costs: Sequence[float] = ()
) -> SentimentResult:
    logits, usual_costs = scores.logits(SENTIMENT), _SENTENCE_COSTS
    if len(scores.quotes) > 1:
        calibration = load_weights(WEIGHTS)["calibration"]
        logits, usual_costs = logits @ calibration[:-1] + calibration[-1], _ARTICLE_COSTS
    probabilities = softmax(logits)
    label = int((probabilities * (costs or usual_costs)).argmax())
    votes = scores.votes(SENTIMENT)
    margins = votes[:, label] - votes.mean(axis=1)
    best, *others = np.argsort(-margins, kind="stable")
    deciding = (
        scores.quotes[at]
        for at in (best, *(at for at in others if margins[at] > _MIN_SHARE * abs(margins[best])))
    )
    confidence = round(min(float(probabilities[label]), max_confidence), 3)
    return SentimentResult(SENTIMENTS[label], confidence, top_quotes(statements(index, deciding)))
