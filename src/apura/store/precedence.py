"""Decide whether a new result may supersede the current one of its article and entity."""

import orjson

from apura.contracts.blocks import Verdict
from apura.contracts.calls import Stage
from apura.contracts.decisions import EMBEDDED, RULE, USER
from apura.contracts.manifest import Manifest, State

_COMPLETENESS = (Verdict.NOT_ARTICLE, Verdict.PARTIAL, Verdict.ARTICLE)
# A block is recognised by its start, since a paywall may cut the last one in the middle.
_BLOCK_START = 40
_MAX_SHARE_LEFT = 0.5
_MAX_UNEDITED_SHARE_LEFT = 0.75


def is_worse(new: Manifest, old: Manifest) -> bool:
    """Return whether `new` would lose something that `old` has.

    A failure or a page that is no article is worse than any result, a teaser is worse than the whole article,
    and an embedded answer that stands in for an LLM is worse than the LLM's.
    """
    if new.error or not new.hygiene or new.hygiene.verdict is Verdict.NOT_ARTICLE:
        return True
    # On the same input, another verdict comes from a newer model, and not from a paywall.
    if old.hygiene and new.article_hash != old.article_hash and new.hygiene.verdict != old.hygiene.verdict:
        return _COMPLETENESS.index(new.hygiene.verdict) < _COMPLETENESS.index(old.hygiene.verdict)
    return loses_paid_answer(new, old)


def loses_paid_answer(new: Manifest, old: Manifest) -> bool:
    """Return whether `new` is degraded at a stage that an LLM answered in `old`."""
    return any(_was_answered(old, stage) for stage in new.degraded)


def may_be_wall(new: Manifest, old: Manifest) -> bool:
    """Return whether `new` has lost both the headline and the entity of a published `old`."""
    titles = {each.hygiene and each.hygiene.title for each in (new, old)}
    return (old.state, new.state) == (State.PUBLISHED, State.REJECTED) and len(titles) > 1


def is_cut_short(new_evidence: bytes, old_evidence: bytes, is_wall_if_short: bool) -> bool:
    """Return whether a text is mostly the start of an earlier one, whose end it lacks.

    A paywall that a script draws leaves no notice in the page, so hygiene takes its teaser for an article.
    The less was edited, the less need be missing. With `is_wall_if_short`, half the length is enough.
    """
    new_blocks, old_blocks = (orjson.loads(evidence)["blocks"] for evidence in (new_evidence, old_evidence))
    new, old = (
        [each["text"] for each in blocks if each["kept"] and each["text"]]
        for blocks in (new_blocks, old_blocks)
    )
    # If the page still shows the old last block, hygiene has only judged it differently.
    shows_end = any(each["text"] in old[-1:] and each["reason"] != "hidden" for each in new_blocks)
    if (_is_mere_start(new, old) and not shows_end) or _is_unedited_start(new, old):
        return True
    starts: dict[str, int] = {}
    length = 0
    for text in old:
        starts.setdefault(text[:_BLOCK_START], length)
        length += len(text)
    found = [(starts[text[:_BLOCK_START]], len(text)) for text in new if text[:_BLOCK_START] in starts]
    # A closing line that both have, such as a credit, does not count as the second half.
    from_start = sum(size for start, size in found if start < length * _MAX_SHARE_LEFT)
    new_length = sum(map(len, new))
    return new_length <= length * _MAX_SHARE_LEFT and (is_wall_if_short or from_start > new_length / 2)


def _is_mere_start(new: list[str], old: list[str]) -> bool:
    """An editor may delete the last paragraph or sentence, but a cut takes more or stops in a sentence."""
    text, whole = "\n".join(new), "\n".join(old)
    start = text.removesuffix("...").removesuffix("…").removesuffix("[…]").rstrip()
    rest = whole[len(start) :]
    if not (start and rest and whole.startswith(start)) or text == whole:
        return False
    stops_midway = start != text or (start[-1].isalnum() and rest[0] != "\n")
    return stops_midway or "\n" in rest[1:]


def _is_unedited_start(new: list[str], old: list[str]) -> bool:
    """The last block may be cut in the middle, or be the paywall's notice."""
    *start, last = new or [""]
    is_start = bool(start) and start == old[: len(start)] and last not in old[len(new) :]
    is_shorter = sum(map(len, new)) <= sum(map(len, old)) * _MAX_UNEDITED_SHARE_LEFT
    return is_start and is_shorter and len(old) - len(new) > 1


def _was_answered(manifest: Manifest, stage: Stage) -> bool:
    answer = {Stage.HYGIENE: manifest.hygiene, Stage.GATE: manifest.ecp}.get(stage, manifest.enrichment)
    if answer is None or stage in manifest.degraded:
        return False
    # An LLM that was asked may have left the embedded answer as it was.
    was_asked = any(attempt.stage == stage for attempt in manifest.attempts)
    return was_asked or answer.decided_by not in (EMBEDDED, RULE, USER)
