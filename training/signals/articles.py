"""Train the model of an article's words, on the labels of the headlines in `news.txt`."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from apura.distill.tiers.articles import ARTICLE_LABELS, article_tokens
from apura.distill.tiers.heads import PHRASE_STEP, WEIGHTS
from training.signals.news import is_held_out, labelled_rows

_MIN_COUNT = 12
_TOKENS_KEPT = 8000
_INVERSE_PENALTY = 1.0
# The reader has seen the headline and the lead already, so this model's logits count only in part.
_SHARE = 0.6


def train(shared: Path) -> None:
    # A wrap is told apart by the reader, and text that is not about business by triage.
    articles = [
        (*article_tokens(whole), labels)
        for row, whole, ((_, *labels), *_) in labelled_rows(shared, "news")
        if not is_held_out(row["id"]) and labels[0] not in ("routine", "none")
    ]
    found, scales, labels = zip(*articles, strict=True)
    tokens, columns, counts = np.unique(np.concatenate(found), return_inverse=True, return_counts=True)
    rarity = np.log(len(articles) / counts) * (counts >= _MIN_COUNT)
    sizes = [len(each) for each in found]
    rows = csr_matrix((np.repeat(scales, sizes) * rarity[columns], columns, np.cumsum([0, *sizes])))
    is_news = np.array([len(each) > 1 for each in labels])
    types = [ARTICLE_LABELS.index(each[1]) for each in labels if len(each) > 1]
    # With no bias and even classes, a text of unknown words leaves the reader's answer as it is.
    model = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, class_weight="balanced", max_iter=300)
    fitted = np.vstack([model.fit(rows, is_news).coef_, model.fit(rows[is_news], types).coef_])
    weights = (_SHARE * fitted * rarity).T
    kept = np.sort(np.argsort(-(weights**2).sum(axis=1) * counts**0.5)[:_TOKENS_KEPT])
    steps = (weights[kept] / PHRASE_STEP).round().clip(-127, 127).astype(np.int8)
    np.savez_compressed(WEIGHTS / "articles.npz", tokens=tokens[kept], rows=steps)
