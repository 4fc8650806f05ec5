"""Collect author candidates from declarations, marked elements and the lines near the body."""

from bisect import bisect_left, bisect_right
from operator import sub

from apura.contracts.blocks import Block, BlockKind
from apura.hygiene.metadata.lexicon import is_common_word, usage
from apura.hygiene.metadata.names import NameSpan, name_spans
from apura.hygiene.metadata.options import Features, Options
from apura.hygiene.metadata.page import MetadataPage, element_features
from apura.hygiene.metadata.text import comparison_key, one_line, slug, split_words
from apura.hygiene.selection.candidate import BlockReason

MARKED = "author-element"
"""The origin of a name in an element that is marked as the author's."""
SITE_WIDE = "site_wide"
"""Marks a name that is only in the head of a page that declares no article. It is often the site's maker."""

_MAX_BYLINE_LENGTH = 200
_MAX_LINE_LENGTH = 100
_MIN_SENTENCE_WORDS = 8
_NOT_LINES = (BlockKind.HEADING, BlockKind.CAPTION, BlockKind.CODE)
_MAX_NAME_LENGTH = 60
_MAX_ELEMENTS = 4
_MAX_OPTIONS = 150
_BARS = frozenset("|—–·(")
# The microformats' classes and schema.org's property. Each is used only if the page's labels hold its key,
# which lacks the first letter where that may be a capital.
_SELECTORS = {
    "uthor": '[class*="author" i]',
    " author": '[itemprop="author"]',
    "yline": '[class*="byline" i]',
}
# HTML's link type, for a page that has none of those.
_LINKED = 'a[rel="author"]'


def author_options(page: MetadataPage) -> Options:
    """Return the names that could be the authors, with their features."""
    options = Options()
    options.shared["page:whole"] = page.tree is not None
    is_plain = options.shared["page:plain"] = page.tree is not None and not page.is_declared_article
    for each in page.declared["author"]:
        _add_declared(options, each.text, each.origin, options.declaration_features(each))
    _add_from_elements(page, options)
    known = [option.value.casefold() for option in options.values()]
    for index in sorted(page.around(4, 10), key=lambda index: abs(index - page.headline - 0.6)):
        block = page.blocks[index]
        if len(block.text) > (_MAX_BYLINE_LENGTH // 2 if block.kept else _MAX_BYLINE_LENGTH):
            continue
        is_shown = any(map(block.text.casefold().__contains__, known))
        if (is_shown or _may_be_byline(page, index)) and block.id not in page.title_origins:
            _add_from_block(page, options, index)
    options.pop("", None)
    _add_relative_features(page, options)
    for option in options.values():
        option.features[SITE_WIDE] = is_plain and option.features["only_declared"]
    return options


def _may_be_byline(page: MetadataPage, index: int) -> bool:
    """Whether a block is where a name may be the author's though nothing declares or marks it."""
    block = page.blocks[index]
    if (
        index < page.headline - 2
        or index > max(page.end + 3, page.last + 2)
        or block.reason == BlockReason.NAVIGATION
    ):
        return False
    if block.kept and _is_story(page, index):
        return False
    words = (word.casefold() for word in split_words(block.text) if not word.islower())
    if _is_close_line(page, index):
        return not all(map(is_common_word, words)) or block.text.islower()
    return any(usage(word).given for word in words)


def _is_story(page: MetadataPage, index: int) -> bool:
    """Whether a kept block is a sentence, an item, or what a sentence leads to. A byline leaves the body."""
    block, above = page.blocks[index], page.blocks[max(index - 1, 0)]
    is_sentence = block.text.endswith(".") and block.text.count(" ") >= _MIN_SENTENCE_WORDS
    is_led_to = above.kept and above.text.endswith(":") and above.text.count(" ") > 1
    return is_sentence or (index > page.start and (is_led_to or bool(block.containers)))


def _is_close_line(page: MetadataPage, index: int) -> bool:
    """Whether a block is a short line beside the headline or the body, where any name may be a signature."""
    block = page.blocks[index]
    is_close = (
        -1 <= index - page.headline <= 3 or page.end <= index <= page.last + 1 or index == page.start - 1
    )
    return is_close and len(block.text) <= _MAX_LINE_LENGTH and block.kind not in _NOT_LINES


def _add_declared(options: Options, text: str, origin: str, features: Features) -> None:
    if len(text) <= _MAX_NAME_LENGTH and ";" not in text:
        options.add(comparison_key(text), text, origin, features | {"whole_claim": 1})
    for span in name_spans(text):
        if span.end - span.start < len(text):
            parts = {f"part:{name}": 1.0 for name in features}
            _add(options, text, span, origin, parts | {"part_of_claim": 1})


def _add(options: Options, text: str, span: NameSpan, origin: str, features: Features) -> None:
    """Add one name found in `text`. Extends `features` in place, and keeps that dict."""
    name = text[span.start : span.end]
    if not 1 < len(name) <= _MAX_NAME_LENGTH or (
        len(options) >= _MAX_OPTIONS and comparison_key(name) not in options
    ):
        return
    features[f"before:{span.before.casefold()}"] = features[f"after:{span.after.casefold()}"] = 1
    features[f"before_is:{_shape(span.before)}"] = features[f"after_is:{_shape(span.after)}"] = 1
    if span.start:
        for word in split_words(text[max(span.start - 24, 0) : span.start].casefold())[-2:]:
            features[f"word_before:{word[:4]}"] = 1
    options.add(comparison_key(name), one_line(name) if "\xa0" in name else name, origin, features)


def _may_be_signature(text: str, span: NameSpan, is_close: bool) -> bool:
    """Whether a name that nothing declares or marks is worth scoring. Few are, so this saves most time."""
    name = text[span.start : span.end]
    if " " not in name and not (is_close and len(name) > 2 and not span.after[0].isalnum()):
        return False
    words = comparison_key(name).split()
    if not words or name[0].islower():
        return is_close and not any(map(is_common_word, words))
    # For each common word, whether it is also a surname.
    common = [usage(word).family > 0 for word in words if len(word) > 3 and is_common_word(word)]
    if usage(words[0]).given:
        return len(common) < (3 if is_close else 2) or all(common)
    return is_close and len(words) <= 4 and all(common) and not all(map(is_common_word, words))


def _shape(word: str) -> str:
    first = word[0]
    return "0" if first.isdigit() else "a" if first.islower() else "A" if first.isalpha() else "."


def _add_from_block(page: MetadataPage, options: Options, index: int) -> None:
    block = page.blocks[index]
    text = block.text
    edges = [edge for mark in block.marks for edge in (mark.start, mark.end)]
    is_close = _is_close_line(page, index)
    found = [
        each
        for each in name_spans(text, edges)
        if (key := comparison_key(text[each.start : each.end])) in options
        or (key not in page.title and _may_be_signature(text, each, is_close))
    ]
    if not found:
        return
    position = page.position_features(index)
    position["is_sentence"] = text.endswith((".", "?", "!"))
    position["from_last"] = index - page.last + 0.5
    lead = split_words(text[:30].casefold())[:1]
    if index and len(previous := page.blocks[index - 1].text) < 20:
        position |= {f"above:{word}": 1 for word in split_words(previous.casefold())[-1:]}
    if index + 1 < len(page.blocks) and len(following := page.blocks[index + 1].text) < 40:
        position |= {f"below:{word[:4]}": 1 for word in split_words(following.casefold())[:1]}
    bars = [at for at, sign in enumerate(text) if sign in _BARS] if not _BARS.isdisjoint(text) else []
    link_ends = [mark.end for mark in block.marks if mark.href]
    for span in found:
        features = position | _mark_features(block, span)
        features["offset"] = span.start + 1
        for word in split_words(text[span.end : span.end + 24].casefold())[:1]:
            features[f"word_after:{word[:4]}"] = 1
        features["starts_line"] = text[span.start - 1 : span.start] in "\n"
        features["ends_line"] = text[span.end : span.end + 1] in "\n"
        features["share"] = (span.end - span.start) / len(text)
        # What stands between this name and the line's start tells a second author from a job or a place.
        features["commas_before"] = text.count(",", 0, span.start)
        features["bars_before"] = bisect_left(bars, span.start)
        features["links_before"] = bisect_right(link_ends, span.start)
        if span.start and lead:
            features[f"lead:{lead[0]}"] = 1
        _add(options, text, span, block.id, features)


def _mark_features(block: Block, span: NameSpan) -> Features:
    features: Features = {}
    for mark in block.marks:
        if mark.start <= span.start < mark.end:
            is_whole = mark.end - mark.start <= span.end - span.start + 1
            features[f"{'whole' if is_whole else 'within'}:{mark.kind}"] = 1
            if mark.href and is_whole:
                path = mark.href[:200].partition("//")[2].partition("/")[2].lower()
                features |= {f"href:{word}": 1 for word in split_words(path)[:2]}
                features["href_spells_it"] = slug(block.text[span.start : span.end]) in slug(path)
    return features


def _add_from_elements(page: MetadataPage, options: Options) -> None:
    # Searching the tree takes ten times as long as searching its labels.
    labels = page.labels()
    selector = ", ".join(each for word, each in _SELECTORS.items() if word in labels)
    elements = page.tree.css(selector or _LINKED) if page.tree else []
    options.shared["page:marked"] = len(elements)
    seen: set[str] = set()
    for element in elements[: 3 * _MAX_ELEMENTS]:
        if element.tag in ("body", "html", "article", "meta", "link"):
            continue
        if len(seen) >= _MAX_ELEMENTS:
            break
        lines = list(filter(None, map(str.strip, element.text(separator="\0").split("\0"))))
        features: Features = {}
        for order, line in enumerate(lines[:3], 1):
            if len(line) > _MAX_BYLINE_LENGTH // 2:
                break
            line = " ".join(line.split())
            if line in seen:
                continue
            seen.add(line)
            for span in name_spans(line):
                words = comparison_key(line[span.start : span.end]).split()
                is_whole = span.end - span.start == len(line)
                if not all(map(is_common_word, words)) or (is_whole and len(words) > 1):
                    features = features or element_features(element) | {
                        "marked": len(seen),
                        "marked_lines": len(lines),
                    }
                    own = {"marked_order": order, "marked_whole" if is_whole else "marked_part": 1}
                    for word in split_words(lines[order - 2].casefold())[-2:] if order > 1 else ():
                        own[f"word_before:{word[:4]}"] = 1
                    _add(options, line, span, MARKED, features | own)


def _add_relative_features(page: MetadataPage, options: Options) -> None:
    """Add the features that compare each name with the other names, the title and the site."""
    most = max((len(option.origins) for option in options.values()), default=1)
    declared = [key for key, option in options.items() if "whole_claim" in option.features]
    strong = [(f" {key} ", len(option.origins)) for key, option in options.items() if len(option.origins) > 1]
    options.shared |= {"page:most_origins": most, "page:declared": len(declared)}
    options.shared["page:declared_person"] = any(not page.site_likeness(key) for key in declared)
    for key, option in options.items():
        padded, inside, around = f" {key} ", 0, 0
        for other, origins in strong:
            if other != padded and padded in other:
                inside = max(inside, origins)
            elif other != padded and other in padded:
                around = max(around, origins)
        option.features |= _name_features(option.value, key)
        last_in_body = page.sample.count(option.value.rpartition(" ")[2])
        option.features |= {
            "in_body": last_in_body and page.sample.count(option.value),
            "last_in_body": last_in_body,
            "only_declared": all(":" in origin for origin in option.origins),
            "is_site": page.site_likeness(option.value),
            "support": len(option.origins) / most,
            "inside": inside,
            "around": around,
        }


def _name_features(name: str, key: str) -> Features:
    """Return features of the name's own words, which do not depend on its position."""
    parts = name.split()
    uses = zip(*map(usage, key.split()), strict=True)
    lower, label, given, family, news_lower, news_capital, _, forename, surname = uses
    common = list(map(sub, news_lower, news_capital))
    return {
        f"first:{parts[0].casefold()}": 1,
        **{f"word:{word}": 1 for word in key.split() if is_common_word(word)},
        "words": len(parts),
        "chars": len(name),
        "first_chars": len(parts[0]),
        "last_chars": len(parts[-1]),
        "capitalised": sum(map(str.istitle, parts)) / len(parts),
        "letters_only": "".join(parts).isalpha(),
        "has_comma": "," in name,
        "lower_first": lower[0],
        "lower_last": lower[-1],
        "lower_least": min(lower),
        "label_first": label[0],
        "label_last": label[-1],
        "label_least": min(label),
        "common_first": common[0],
        "common_last": common[-1],
        "common_most": max(common),
        "capital_first": news_capital[0],
        "place": usage(key).place,
        "given_first": given[0],
        "family_last": family[-1],
        "forename_first": forename[0] and forename[0] - news_capital[0] + 16,
        "surname_last": surname[-1] and surname[-1] - news_capital[-1] + 16,
        "named": sum(map(any, zip(given, family, strict=True))) / len(given),
    }
