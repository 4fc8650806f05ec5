"""Each stage computes its features with the weights of those before it, so the order matters."""

import sys
from pathlib import Path

from training.gate import salience, senses, subject, topics


def main(shared: Path) -> None:
    articles = list(subject.documents(shared))
    subject.train(articles)
    senses.train(shared)
    topics.train(shared, articles)
    salience.train(shared)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
