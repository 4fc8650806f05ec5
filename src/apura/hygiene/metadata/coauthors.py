"""Choose all of an article's authors from the scored names: the best, and those who signed with them."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

from apura.hygiene.metadata.authors import MARKED
from apura.hygiene.metadata.options import Option, Options
from apura.hygiene.metadata.text import comparison_key

# How likely another name must be, as a share of the best name's probability.
_SHARE_LISTED, _SHARE_SIGNATURE, _SHARE_TOGETHER, _SHARE_APART = 0.15, 0.55, 0.5, 0.85
_NEAR_BLOCKS = 6


def choose_authors(options: Options, likely: Sequence[str], scores: Mapping[str, float]) -> list[str]:
    """Return the keys of the authors. `likely` holds at least one key, the best first."""
    likely = [key for key in likely if not _is_list(key, likely)]
    best = likely[0]
    if not _is_person(options[best]):
        # The outlet, or the account that posted the page, gives way to a person who signed it.
        people = (
            key for key in likely if _is_person(options[key]) and not options[key].features["only_declared"]
        )
        best = next((key for key in people if scores[key] >= _SHARE_SIGNATURE * scores[best]), best)
    taken = [best]

    def take(keys: Iterable[str]) -> None:
        for key in keys:
            if _is_new(options[key], (options[each] for each in taken)):
                taken.append(key)

    take(key for key in likely if scores[key] >= _needed_share(options[key], options[best]) * scores[best])
    if _is_declared_person(options[best]) and options[best].features["only_declared"]:
        # With no byline to choose among them, the declared list stands.
        take(key for key in scores if _is_declared_person(options[key]))
    possible = [key for key in scores if scores[key] >= _SHARE_LISTED * scores[best]]
    possible.sort(key=scores.__getitem__, reverse=True)
    for author in taken:  # The list grows along the byline.
        take(key for key in possible if _is_listed_with(options[key], options[author]))
    return taken


def _is_person(option: Option) -> bool:
    """Whether a name has several words, and either a known given name or only rare words."""
    own = option.features
    is_rare = own["common_most"] <= 0 and own["capitalised"] > 0.5 and not own["place"]
    return own["words"] > 1 and not own["is_site"] and (own["given_first"] > 0 or is_rare)


def _is_declared_person(option: Option) -> bool:
    """Whether a full name is an item of JSON-LD's list of authors."""
    return "json-ld:author@person" in option.features and _is_person(option)


def _is_new(option: Option, taken: Iterable[Option]) -> bool:
    """Relatives share a surname, so only a name that mostly repeats another is not new."""
    own = _own_words(option.value)
    others = (_own_words(each.value) for each in taken)
    return not any(2 * len(own & other) > min(len(own), len(other)) for other in others)


def _own_words(name: str) -> set[str]:
    words = name.split()
    return set(map(comparison_key, [word for word in words if not word.islower()] or words))


def _needed_share(option: Option, best: Option) -> float:
    """Return how likely a co-author must be, as a share of the best name's probability."""
    own, other = option.features, best.features
    are_declared = "whole_claim" in own and "whole_claim" in other and own["words"] > 1
    if _is_person(best) and not (_is_person(option) or are_declared):
        return inf  # A job or an outlet.
    shared = set(option.origins).intersection(best.origins)
    if shared - {MARKED}:
        # After a dash or a bar comes a place or a job more often than a second name.
        return _SHARE_APART if own.get("bars_before", 0) > other.get("bars_before", 0) else _SHARE_TOGETHER
    is_far = (
        "block" in own and "block" in other and abs(own["from_start"] - other["from_start"]) > _NEAR_BLOCKS
    )
    return _SHARE_APART if shared and not is_far else inf


def _is_listed_with(option: Option, author: Option) -> bool:
    """Whether a person's full name stands beside an author's, with only a comma or a conjunction between."""
    own, other = option.features, author.features
    if "block" not in own or any(own[name] != other.get(name) for name in ("from_start", "bars_before")):
        return False
    gap = max(
        own["offset"] - other["offset"] - other["chars"], other["offset"] - own["offset"] - own["chars"]
    )
    # A comma and a word, as in `, in`, lead to a place.
    most = len(", ") if own["commas_before"] != other["commas_before"] else len(" and ")
    return 0 < gap <= most and _is_person(option) and not own["place"]


def _is_list(key: str, likely: Sequence[str]) -> bool:
    """Whether `key` begins with one likely full name and ends with another."""
    names = [other for other in likely if " " in other]
    firsts = [name for name in names if key.startswith(f"{name} ")]
    return any(key[len(first) :].endswith(f" {name}") for first in firsts for name in names)
