"""Detect and undo UTF-8 that was read as Windows-1252 or Latin-1.

ftfy is not used, as it turns the correct `“FESTA DA MAÇÃ”` into `“FESTA DA MAÇÔ`.
"""

import codecs
from functools import lru_cache
from itertools import groupby
from unicodedata import category, name

# Windows-1252 as browsers read it: its five unassigned bytes are the C1 controls.
_WINDOWS = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_TO_BYTES = codecs.charmap_build(_WINDOWS)
_C1_TO_WINDOWS = {byte: _WINDOWS[byte] for byte in range(0x80, 0xA0)}
_C1_CONTROLS = tuple(map(chr, _C1_TO_WINDOWS))
# What correct text puts straight after a word's last letter.
_AFTER_A_WORD = frozenset("”“’‘»«›‹…—–®™©°²³¹·•†‡\xa0\xad")
_MAX_LAYERS = 3


def may_be_garbled(text: str) -> bool:
    """Return whether the text could be mojibake. It is quick, and false for nearly all correct text."""
    return not codecs.charmap_encode(text, "replace", _TO_BYTES)[0].decode("utf-8", "ignore").isascii()


def has_controls(text: str) -> bool:
    """Return whether the text has a C1 control character."""
    return not text.isascii() and any(map(text.__contains__, _C1_CONTROLS))


def restore_controls(text: str) -> str:
    """Replace C1 controls with the quotes and dashes that Windows-1252 has at their codes."""
    return text.translate(_C1_TO_WINDOWS) if has_controls(text) else text


def readings(word: str) -> set[str]:
    """Return every string that `word` can become by round trips through bytes."""
    found = {word, restore_controls(word)}
    for _ in range(_MAX_LAYERS):
        word = "".join(_decoded(run) or run for run in _runs(restore_controls(word)))
        found |= {word, restore_controls(word)}
    return found


@lru_cache(maxsize=4096)
def garblings(character: str) -> tuple[str, ...]:
    """Return every form that a character takes when misread, with controls restored, longest first."""
    found: set[str] = set()
    layer = {character}
    for _ in range(_MAX_LAYERS):
        latin = {each.encode(errors="replace").decode("latin-1") for each in layer}
        windows = set(map(restore_controls, latin))
        found, layer = found | windows, latin | windows
    return tuple(sorted(found, key=len, reverse=True))


def ungarble(text: str) -> str:
    """Return the text with its mojibake decoded."""
    for _ in range(_MAX_LAYERS):
        text = restore_controls(text)
        if not may_be_garbled(text) or (decoded := _decode_once(text)) == text:
            break
        text = decoded
    return text


def _runs(word: str) -> list[str]:
    return ["".join(run) for _, run in groupby(word, str.isascii)]


def _decoded(run: str) -> str | None:
    try:
        text = codecs.charmap_encode(run, "strict", _TO_BYTES)[0].decode()
    except UnicodeError:
        return None
    return None if any(category(each) in ("Cn", "Co") for each in text) else text


def _decode_once(text: str) -> str:
    """Undo one layer of mojibake. An ambiguous word, such as `IRMÃ”`, is treated like its neighbours."""
    words = text.split(" ")
    foreign = [index for index, word in enumerate(words) if not word.isascii()]
    verdicts = [_is_garbled(words[index]) for index in foreign]
    before, after = _last_known(verdicts), _last_known(verdicts[::-1])[::-1]
    for index, *neighbours in zip(foreign, before, after, strict=True):
        if True in neighbours and False not in neighbours:
            words[index] = "".join(_decoded(run) or run for run in _runs(words[index]))
    return " ".join(words)


def _last_known(verdicts: list[bool | None]) -> list[bool | None]:
    known = None
    return [known := known if verdict is None else verdict for verdict in verdicts]


def _is_garbled(word: str) -> bool | None:
    """Return whether a word is mojibake, or None if both readings are plausible."""
    runs = ["", *_runs(word), ""]
    verdict: bool | None = None
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        if run.isascii():
            continue
        decoded = _decoded(run)
        if decoded is None:
            verdict = False
        elif _cannot_be_correct(before[-1:], run, after[:1], decoded):
            return True
    return verdict


def _cannot_be_correct(before: str, run: str, after: str, decoded: str) -> bool:
    if len(decoded) > 1 or (before.islower() and run[0].isupper()):
        return True
    in_word = before.isalpha() or after.isalpha()
    if in_word and category(decoded)[0] in "LM" and not name(decoded, "").startswith("LATIN"):
        return False  # Czech `Úžasný` would gain an Arabic letter.
    if not _AFTER_A_WORD.issuperset(run[1:]):
        return not (run.isalpha() and run[0] not in "ÃÄÅ")
    if run[0] == "Â" or (before.isalpha() and after.islower() and run[0].isupper()):
        return True  # No word ends in `Â`, and none goes on in lower case after two capitals and a sign.
    if before.isalpha():
        # `IRMÃ”` and `É…` are correct; `CORAÃ‡AO` is not, as no letter follows a closing sign.
        return after.isalpha() and run[-1] not in "’—–…\xa0\xad"
    return run[0] in "Ãâ"
