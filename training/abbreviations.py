"""Learn which full stops do not end a sentence: `python -m training.abbreviations ../shared`.

As in Kiss and Strunk's Punkt, no labels are needed: an abbreviation is a short word that usually has a full
stop. ICU's locale data adds the abbreviations that the news text seldom uses, and those of other languages.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path
from string import ascii_lowercase

from icu4py.breakers import SentenceBreaker

from apura.language.segment import ABBREVIATIONS_PATH, may_be_abbreviation
from training.datasets import read_set

LANGUAGES = ("pt", "es", "en")
ICU_LANGUAGES = (*LANGUAGES, "de", "fr", "it")
MAX_LENGTH = 5
MIN_COUNT = 3
SIGNS = "\"'“”‘’«»()[]¿¡,;:"


class WordCounts:
    """How the words of one language's articles are written, and what follows those with a full stop."""

    def __init__(self, paragraphs: Iterable[str]) -> None:
        tokens, self.followers = Counter(), defaultdict(Counter)
        self.opening, self.inside = Counter(), Counter()
        for paragraph in paragraphs:
            words = paragraph.split()
            tokens.update(words)
            for word, following in pairwise(words):
                if word[-1] == ".":
                    self.followers[word[:-1].lstrip(SIGNS)][following.strip(SIGNS)] += 1
                    self.opening[following.strip(SIGNS)] += len(word) > MAX_LENGTH + 1
                elif following[0].isupper() and word.islower() and word.isalpha():
                    self.inside[following.strip(SIGNS)] += 1
        self.written = Counter()
        for token, count in tokens.items():
            self.written[token.strip(SIGNS)] += count

    def starters(self) -> set[str]:
        """Return the words that are capitalised mostly because they start a sentence."""
        return {
            word
            for word, count in self.opening.items()
            if count >= 10 and word.istitle() and word.isalpha()
            and 2 * count > self.inside[word] and self.written[word.lower()] >= count / 4
        }  # fmt: skip

    def stop_share(self, word: str) -> float:
        return self.written[f"{word}."] / (self.written[f"{word}."] + self.written[word])


def icu_abbreviations() -> Iterator[str]:
    """Yield the capitalised words after which one of ICU's locales suppresses a sentence break."""
    words = ["".join(each).title() for size in (2, 3, 4) for each in product(ascii_lowercase, repeat=size)]
    text = "".join(f"{word}. Xxxxx! " for word in words)
    for language in ICU_LANGUAGES:
        pieces = SentenceBreaker(text, f"{language}@ss=standard")
        found = [piece.partition(".")[0] for piece in pieces if "." in piece and "!" in piece]
        # ICU also matches any word that only ends in an abbreviation, whatever its first letter.
        endings = Counter(word[1:] for word in found)
        yield from (word for word in found if endings[word[1:]] < len(ascii_lowercase))


def learn(corpora: list[WordCounts]) -> dict[str, list[str]]:
    """Sort the short words by what a full stop after them means."""
    starters = set().union(*(corpus.starters() for corpus in corpora))
    in_icu = set(icu_abbreviations())
    kinds: dict[str, str] = {}
    for word in in_icu.union(*(corpus.written for corpus in corpora), *(each.followers for each in corpora)):
        if word.isalpha() and 1 < len(word) <= MAX_LENGTH:
            kinds[word] = _kind(word, corpora, starters, word in in_icu)
    for word in [word + ending for word in kinds if kinds[word] == "titles" for ending in "aª"]:
        if word.istitle() and not kinds.get(word):
            kinds[word] = "others"  # A feminine title, such as `Profa.`.
    for word in [word for word, kind in kinds.items() if kind in ("titles", "others") and word.istitle()]:
        # Many Portuguese and Spanish papers write `prof.` and `av.`.
        if not kinds.get(word.lower()):
            kinds[word.lower()] = "others"
    table = {kind: sorted(word for word in kinds if kinds[word] == kind) for kind in ("titles", "others")}
    ordinary = (word for word in kinds if kinds[word] == "ordinary" and may_be_abbreviation(word))
    return table | {"ordinary": sorted(ordinary), "starters": sorted(starters)}


def _kind(word: str, corpora: list[WordCounts], starters: set[str], is_in_icu: bool) -> str:
    """Return `titles` (never ends a sentence), `others` (may end one), `ordinary`, or "" for a rare word."""
    followers = sum((corpus.followers[word] for corpus in corpora if word in corpus.followers), Counter())
    capitalised = sum(count for each, count in followers.items() if each[:1].isupper())
    ends = sum(count for each, count in followers.items() if each in starters)
    uses = sum(corpus.written[word] + corpus.written[f"{word}."] for corpus in corpora)
    share = max(
        (corpus.stop_share(word) for corpus in corpora if corpus.written[f"{word}."] >= MIN_COUNT), default=0
    )
    if share >= 0.5 and capitalised >= 10 and len(followers) >= 5 and ends <= 0.05 * capitalised:
        return "titles"
    # After an ordinary word's full stop, most next words are starters.
    is_seldom_last = followers.total() >= MIN_COUNT and ends <= 0.25 * followers.total()
    # A firm's name often ends a sentence too, but then no lower case or number follows.
    goes_on = any(each[:1].islower() or each[:1].isdecimal() for each in followers)
    if is_seldom_last and (share >= 0.5 or is_in_icu):
        return "others"
    if goes_on and len(followers) >= 10 and (share >= 0.5 or (ends == 0 and word.istitle())):
        return "others"
    if is_in_icu and uses < 10:
        return "others"
    return "ordinary" if uses >= 5 else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/")
    shared = parser.parse_args().shared
    corpora = [
        WordCounts(text for row in read_set(shared, f"text-{language}") for text in row["paragraphs"])
        for language in LANGUAGES
    ]
    ABBREVIATIONS_PATH.parent.mkdir(exist_ok=True)
    table = json.dumps(learn(corpora), ensure_ascii=False, indent=0)
    ABBREVIATIONS_PATH.write_text(table + "\n", encoding="utf-8")
