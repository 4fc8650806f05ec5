"""The model that says whether an article is about a topic."""

import random

import numpy as np

from apura.ecp.reading import read
from apura.ecp.topics import features
from apura.hygiene.cleaned import Cleaned
from training.gate import fitting, written


def examples(articles: list[tuple[str, str]]) -> tuple[np.ndarray, ...]:
    """Features, labels, weights and profile numbers. Other profiles' stories and real news are off topic."""
    chance, stories = random.Random(0), list(written.stories())
    profiles = list(dict.fromkeys(story.profile for story in stories if story.profile.topics))
    rows = []

    def add(cleaned, profile, topics, weight):
        found = zip(profile.topics, features(read(cleaned), profile), strict=True)
        rows.extend((row, topic in topics, weight, profiles.index(profile)) for topic, row in found)

    for story in stories:
        # A story on the entity itself often touches its topics, and passes either way.
        if story.profile.topics and (story.topics or not story.passes):
            add(story.cleaned, story.profile, story.topics, 1.0)
        for profile in profiles:
            if profile != story.profile:
                add(story.cleaned, profile, (), 0.02)
    for title, body in chance.sample(articles, 400):
        cleaned = Cleaned.from_text(body, title)
        for profile in chance.sample(profiles, 10):
            add(cleaned, profile, (), 0.02)
    return tuple(map(np.array, zip(*rows, strict=True)))


def train(articles: list[tuple[str, str]]) -> None:
    rows, labels, weights, _ = examples(articles)
    fitting.save("topic", fitting.logistic(rows, labels, 0.03, weights))
