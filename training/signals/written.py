"""The model-written sentences, and the model's labels for sentences of the public sets.

In each file, a `#` line gives the labels of the lines that follow it. `labelled.txt` holds no text: it
names a sentence by its hash. `talk` is advice, promotion or opinion about business, which reports nothing.
`headlines.txt` has rare events, many with a cause or a setting that suggests another type.
`stances.txt` teaches whether an event was `denied` or `hedged`, went `up` or `down`, or is `plain`.
"""

from collections.abc import Iterator
from pathlib import Path

import xxhash

EXAMPLES = Path(__file__).with_name("examples")
LANGUAGES = ("en", "pt", "es")


def templates(name: str) -> Iterator[tuple[str, list[str]]]:
    labels: list[str] = []
    for line in (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            labels = line.split()[1:]
        elif line:
            yield line, labels


def labelled(sentences: list[str]) -> list[tuple[str, list[str]]]:
    known = {key: labels for line, labels in templates("labelled") for key in line.split()}
    keyed = ((sentence, xxhash.xxh3_64_hexdigest(sentence.encode())[:10]) for sentence in sentences)
    return [(sentence, known[key]) for sentence, key in keyed if key in known]
