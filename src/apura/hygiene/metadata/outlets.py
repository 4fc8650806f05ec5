"""Choose the outlet's name: one that a page declares for its site, or else the one in its `<title>`."""

from apura.hygiene.metadata.lexicon import is_common_word
from apura.hygiene.metadata.options import Option, ScoredOption
from apura.hygiene.metadata.page import MetadataPage
from apura.hygiene.metadata.text import comparison_key, slug
from apura.hygiene.metadata.titles import title_parts

_MAX_LENGTH = 100
_MAX_WORDS = 8
_MIN_LETTERS = 3
# JSON-LD's publisher is sometimes the hosting platform, so OpenGraph comes first.
_ORIGIN_RANKS = {"meta:og:site_name": 0, "json-ld:publisher": 1}
_TITLE = "html:title"


def outlet_options(page: MetadataPage) -> list[ScoredOption]:
    """Return the best name, if there is one. A value that looks like a host comes last."""
    declared = sorted(
        page.declared["site"], key=lambda each: _ORIGIN_RANKS.get(each.origin, len(_ORIGIN_RANKS))
    )
    names = [(each.text, each.origin) for each in declared if is_outlet_name(each.text)]
    if all(_is_like_host(name) for name, _ in names):
        names += [(name, _TITLE) for name in _in_title(page)[:1]]
    names.sort(key=lambda each: _is_like_host(each[0]))
    return [ScoredOption(Option(name, [origin]), 1.0, True) for name, origin in names[:1]]


def is_outlet_name(text: str) -> bool:
    """Return False for a URL or a description."""
    return 0 < len(text) <= _MAX_LENGTH and "//" not in text


def _is_like_host(text: str) -> bool:
    return "." in text and " " not in text


def _in_title(page: MetadataPage) -> list[str]:
    """Return the parts of `<title>` beside the headline that could be the site's name, the best first."""
    parts = title_parts(next((each.text for each in page.declared["title"] if each.origin == _TITLE), ""))
    others = [part for part in parts if is_outlet_name(part) and comparison_key(part) not in page.title]
    others = [part for part in others if len(part.split()) <= _MAX_WORDS]
    if like_host := [part for part in reversed(others) if _is_spelled_by(page.host, part)]:
        return sorted(like_host, key=lambda part: slug(part) not in slug(page.host))
    if len(parts) < 2 or others != parts[-1:]:
        return []
    # One word, or a part of the URL's path, is more often a section.
    first, *rest = others[0].split()
    is_name = rest and first[0].isupper() and rest[-1][0].isupper() and not rest[-1].endswith("?")
    return others if is_name and slug(others[0]) not in slug(page.path) else []


def _is_spelled_by(host: str, name: str) -> bool:
    """Whether a host holds the name, or is named by its start or its initials."""
    letters, initials = slug(name), slug("".join(word[0] for word in name.split() if word[0].isupper()))
    labels = [slug(label) for label in host.removeprefix("www.").split(".")[:-1]]
    if labels[1:] and labels[0] == letters and is_common_word(comparison_key(name)):
        return False  # A section's subdomain.
    return any(
        (len(letters) >= _MIN_LETTERS and letters in label)
        or (len(label) > _MIN_LETTERS and letters.startswith(label))
        or (len(initials) >= _MIN_LETTERS and initials == label)
        or letters == label != ""
        for label in labels
    )
