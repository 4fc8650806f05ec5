"""Judge whether a named entity is a subject of an article.

Trees over the positions of its name settle the clear cases. The entity model reads the others.
"""

from collections.abc import Sequence

import numpy as np

from apura.contracts.decisions import Evidence
from apura.gate.article_index import ArticleIndex
from apura.gate.entity_model import SALIENCE, read_mentions
from apura.gate.mentions import Mention
from apura.gate.models import MAIN_SUBJECT_TREES, SALIENCE_TREES
from apura.gate.salience import salience_features
from apura.language.arrays import logit, sigmoid

# The entity model is asked when the trees' probability lies between these.
_SURELY_NOT, _SURELY = 0.2, 0.75
# The weights of the two logits, chosen on held-out entities and documents.
_TREES_WEIGHT, _READING_WEIGHT = 1.3, 0.7


def judge_sections(index: ArticleIndex, mentions: Sequence[Mention]) -> tuple[float, list[Evidence]]:
    """Return the probability that some section reports on the entity, and its sentences, best first."""
    quotes = [each.evidence for each in mentions]
    prior = SALIENCE_TREES.predict([salience_features(index, mentions[0].name, mentions)])[0]
    score = _TREES_WEIGHT * logit(prior)
    if not (mentions[0].genuine and _SURELY_NOT < prior < _SURELY):
        return float(sigmoid(score)), quotes
    # The trees have counted the later mentions, and reading them changes under one answer in 500.
    window = next(read_mentions(index, mentions))
    votes = dict(zip(window.quotes, window.votes(SALIENCE)[:, 0], strict=True))
    score += _READING_WEIGHT * window.logits(SALIENCE)[0]
    return float(sigmoid(score)), sorted(quotes, key=lambda each: -votes.get(each, -np.inf))


def judge_main_subject(index: ArticleIndex, mentions: Sequence[Mention]) -> float:
    """Return the probability that the entity is the article's main subject, as a related one must be."""
    return float(MAIN_SUBJECT_TREES.predict([salience_features(index, mentions[0].name, mentions)])[0])
