"""Collect title candidates: headings, declared titles, and those titles without the site's name."""

from collections.abc import Iterator

from apura.contracts.blocks import BlockKind
from apura.hygiene.metadata.lexicon import usage
from apura.hygiene.metadata.options import Options
from apura.hygiene.metadata.page import MetadataPage
from apura.hygiene.metadata.text import comparison_key, one_line, slug

_MAX_TITLE_LENGTH = 400
_MAX_HEADINGS = 8
_MAX_LINES = 3
_SEARCH_BLOCKS_ABOVE = 150
_MAX_SPLITS = 3
_SEARCH_BLOCKS = 60
_SEPARATORS = (" | ", " - ", " – ", " — ", " · ", " • ", " » ", " « ", " › ", " :: ", " / ", ": ")
# Scripts that use no spaces put none around a separator.
_TIGHT_SEPARATORS = ("|", "｜", "_", "-", "－", "：")


def title_options(page: MetadataPage) -> Options:
    """Return the texts that could be the headline, with their features."""
    options = Options()
    for declaration in page.declared["title"]:
        if len(declaration.text) <= _MAX_TITLE_LENGTH and (key := comparison_key(declaration.text)):
            options.add(key, declaration.text, declaration.origin, options.declaration_features(declaration))
            for part, rest, side, sign in _splits(declaration.text):
                features = options.declaration_features(declaration, "cut:")
                features |= {side: 1, f"sign:{sign}": 1, "rest_chars": len(rest)}
                features["rest_is_site"] = page.site_likeness(rest) + 1
                options.add(comparison_key(part), part, declaration.origin, features)
                whole = options[key].features
                whole["holds_site"] = max(whole.get("holds_site", 0), features["rest_is_site"])
    _add_from_blocks(page, options)
    options.pop("", None)
    _drop_unlikely_cuts(options)
    _add_relative_features(page, options)
    return options


def _drop_unlikely_cuts(options: Options) -> None:
    """If a block shows a declared title, keep no other that holds the site's name or lacks another part."""
    if any(
        "block" in each.features and len(each.origins) > 1 and key.count(" ") > 2
        for key, each in options.items()
    ):
        for key, option in list(options.items()):
            get = option.features.get
            if not get("block") and (get("holds_site", 0) > 1 or get("rest_is_site") == 1):
                del options[key]


def title_parts(title: str) -> list[str]:
    """Split a title at every separator."""
    for sign in _separators(title):
        title = title.replace(sign, "\n")
    return [part for each in title.split("\n") if (part := each.strip())]


def _separators(title: str) -> tuple[str, ...]:
    return _SEPARATORS if title.count(" ") * 15 > len(title) else _SEPARATORS + _TIGHT_SEPARATORS


def _splits(title: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield (part, rest, side, separator) for each place where the site's name may be cut off."""
    for sign in _separators(title):
        if sign not in title:
            continue
        parts = title.split(sign)
        for at in range(1, len(parts))[-_MAX_SPLITS:]:
            left, right = sign.join(parts[:at]).strip(), sign.join(parts[at:]).strip()
            if left and right:
                yield left, right, "left", sign
                if at == 1 and 2 * len(right) > len(left):
                    yield right, left, "right", sign


def _add_from_blocks(page: MetadataPage, options: Options) -> None:
    """Add the headings and short lines nearest the body, and any block that shows a declared title."""
    declared = {option.value[:12].casefold() for option in options.values()}
    headings = lines = 0
    main = page.main_heading()
    # Under a main heading that is about the body, no plain line or lesser heading is the headline.
    is_headed = main is not None and page.is_about_body(comparison_key(page.blocks[main].text))
    above = range(page.start, max(page.start - _SEARCH_BLOCKS_ABOVE, -1), -1)
    below = range(page.start + 1, min(page.start + _SEARCH_BLOCKS, len(page.blocks)))
    indexes = range(page.start, max(main - _MAX_LINES, -1), -1) if is_headed and main else (*above, *below)
    for index in indexes if page.blocks else ():
        block = page.blocks[index]
        text = block.text
        if len(text) > _MAX_TITLE_LENGTH:
            continue
        level = block.level if block.kind is BlockKind.HEADING else 0
        is_near = -_SEARCH_BLOCKS // 4 <= index - page.start <= 1
        is_open = is_near and not is_headed
        if headings < _MAX_HEADINGS and (level == 1 or (level and is_open) or index == 0):
            headings += 1
        elif is_open and lines < _MAX_LINES and text.count(" ") > 2 and not text.endswith("."):
            lines += 1
        elif text[:12].casefold() not in declared or comparison_key(text) not in options:
            continue
        features = page.position_features(index) | {f"level:{level}": 1, "nearness": headings, "line": lines}
        features |= {f"mark:{mark.kind}": 1 for mark in block.marks}
        for part in _block_parts(text) if is_near else ():
            options.add(comparison_key(part), one_line(part), block.id, features | {"block_part": 1})
        option = options.add(comparison_key(text), one_line(text), block.id, features)
        if level == 1 and not text.isupper():
            option.value = one_line(text)  # What the reader sees is the best spelling.
        options.shared[f"page:level:{level}"] = options.shared.get(f"page:level:{level}", 0) + 1


def _block_parts(text: str) -> Iterator[str]:
    """Yield what may be a headline that shares its block with a date or a byline."""
    if "\n" in text:
        yield from (line for line in text.split("\n")[:2] if line.count(" ") > 2)
    elif text[:2].isdecimal() or text.rstrip(")")[-2:].isdecimal():
        yield from (part for part, rest, _, _ in _splits(text) if not any(map(str.isalpha, rest[:8])))


def _add_relative_features(page: MetadataPage, options: Options) -> None:
    path = slug(page.path)
    sample = page.opening
    sets = {key: set(key.split()) for key in options}
    shown = [key for key, option in options.items() if "level:1" in option.features]
    declared = [comparison_key(declaration.text) for declaration in page.declared["title"]]
    stated = [key for key, each in options.items() if ":" in each.origins[0] and key.count(" ") > 2]
    declared_words = {word for key in declared for word in key.split()}
    most = max((len(option.origins) for option in options.values()), default=1)
    for key, option in options.items():
        own, words = sets[key], option.value.split()
        long_words = [word for word in own if len(word) > 3] or [key]
        in_body = sum(word in sample for word in long_words)
        option.features |= {
            "chars": len(key),
            "words": len(own),
            "is_site": page.site_likeness(option.value),
            "in_path": sum(word in path for word in long_words) / len(long_words),
            "in_body": in_body / len(long_words),
            "words_in_body": in_body,
            "in_declared": len(own & declared_words) / len(own),
            "part_of_declared": sum(key in other for other in declared) / max(len(declared), 1),
            "like_h1": max((len(own & sets[h1]) / len(own | sets[h1]) for h1 in shown), default=-1),
            "inside_h1": any(key != h1 and key in h1 for h1 in shown),
            "around_h1": max((len(h1) / len(key) for h1 in shown if key != h1 and h1 in key), default=0),
            "extra_start": min((key.index(each) for each in stated if each in key), default=-1),
            "rarest_in_menus": min(usage(word).label for word in long_words),
            "support": len(option.origins) / most,
            "digits": sum(map(str.isdecimal, key.split())),
            "capitals": sum(map(str.istitle, words)) / len(words),
            "has_bar": "|" in option.value,
            "ends_in_stop": option.value.endswith("."),
        }
    most_in_body = max((option.features["words_in_body"] for option in options.values()), default=0)
    for option in options.values():
        option.features["fewer_in_body"] = most_in_body - option.features["words_in_body"]
    options.shared["page:declared_words"] = len(declared_words)
    options.shared["page:declared_in_body"] = sum(len(word) > 3 and word in sample for word in declared_words)
    best = max((options[h1].features["in_declared"] for h1 in shown), default=-1)
    options.shared["page:h1_in_declared"] = best
