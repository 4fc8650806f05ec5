"""Check an article's block evidence against its stored input.

Results of every version are checked this way, so nothing here may depend on how blocks are cut.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from html import escape, unescape
from unicodedata import normalize

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apura.contracts.article import Output, Source
from apura.contracts.blocks import Block, BlockKind
from apura.contracts.manifest import BlockEvidence
from apura.contracts.metadata import MetadataCandidate, MetadataField
from apura.hygiene.parse.deferred import place_deferred_content
from apura.hygiene.parse.extractor_output import body_html
from apura.hygiene.parse.jsonld import read_jsonld
from apura.hygiene.parse.notation import DRAWN_INITIAL
from apura.hygiene.parse.plaintext import text_to_html
from apura.hygiene.parse.script_data import script_values
from apura.hygiene.repairs import Harness
from apura.ops.text_nodes import ANY_SPACE, TextNodes

# What hygiene may add to write an exponent, an index or a formula on one line.
_NOTATION_SIGNS = frozenset("^_/()√[]|, ")


def input_differences(evidence: BlockEvidence, article: Mapping[str, Output]) -> Iterator[str]:
    """Yield a message for each way in which the kept text is not what the stored input says."""
    sources = {
        source: SourceText(source, article.get("html" if source is Source.PAGE else source))
        for source in Source
    }
    for block in evidence.blocks:
        if block.kept and not sources[block.source].holds(block):
            yield f"block {block.id} is not in the stored {block.source}: {block.text[:80]!r}"
    selected = Source(str(article.get("selected_extractor")))
    # Another source's block with edits may stand in for the selected source's, which is then not recorded.
    is_recorded = not any(block.edits and block.source is not selected for block in evidence.blocks)
    if is_recorded and (lost := next(_unrecorded(sources[selected], evidence), None)):
        yield f"the evidence does not account for this text of the stored input: {lost[:80]!r}"
    for each in evidence.metadata:
        if each.chosen and each.field is MetadataField.TITLE and not _has_headline(each, evidence, sources):
            yield f"the headline is not in the stored input: {each.value[:80]!r}"


def repair_differences(evidence: BlockEvidence) -> Iterator[str]:
    """Yield a message for each recorded repair that changes more than its category allows."""
    if accepted := [each.repair for each in evidence.repairs if each.accepted]:
        values = (Block(each.id, BlockKind.HEADING, each.value) for each in evidence.metadata if each.chosen)
        harness = Harness([*(block for block in evidence.blocks if block.kept), *values])
        for repair in accepted:
            harness.submit(repair, "")
            if reason := harness.outcomes[-1].reason:
                yield f"a repair of block {repair.block_id} is not valid ({reason}): {repair.original[:80]!r}"


class SourceText:
    """The text of a page, or of an extractor's output. Each part is read when it is first needed."""

    def __init__(self, source: Source, output: Output) -> None:
        self._source, self._output = source, output

    @cached_property
    def _html(self) -> str:
        return (
            str(self._output or "") if self._source is Source.PAGE else body_html(self._source, self._output)
        )

    @cached_property
    def _tree(self) -> LexborHTMLParser:
        return LexborHTMLParser(self._html)

    @cached_property
    def _body(self) -> TextNodes:
        return TextNodes(_bodies([self._tree]))

    @cached_property
    def _shown_tree(self) -> LexborHTMLParser:
        """The page with its shadow roots and streamed chunks in place."""
        tree = LexborHTMLParser(self._html)
        place_deferred_content(tree)
        return tree

    @cached_property
    def _shown_body(self) -> TextNodes:
        return TextNodes(_bodies([self._shown_tree]))

    @cached_property
    def _script_strings(self) -> list[tuple[str, str]]:
        return list(_strings([*read_jsonld(self._tree), *script_values(self._tree)]))

    @cached_property
    def _script_trees(self) -> list[LexborHTMLParser]:
        """The scripts' strings, read in each way that a page's own code may read them."""
        texts = {each for _, text in self._script_strings for each in (text, unescape(text))}
        runs = defaultdict(list)
        for key, text in self._script_strings:
            # An editor stores a paragraph as runs under one key. A block may end at a label, or go on.
            runs[key].append(f"<label>{text if '</' in text else escape(text)}</label>")
        markup = (text for text in texts if "<" in text)
        documents = ("".join(map(text_to_html, texts)), *markup, *map("".join, runs.values()))
        return [LexborHTMLParser(each.encode(errors="replace")) for each in documents]

    @cached_property
    def _script_text(self) -> TextNodes:
        return TextNodes(_bodies(self._script_trees))

    @cached_property
    def _descriptions(self) -> set[str]:
        return _image_descriptions([self._tree])

    @cached_property
    def _other_descriptions(self) -> set[str]:
        return _image_descriptions([self._shown_tree, *self._script_trees])

    def holds(self, block: Block) -> bool:
        """Return whether the block is a whole run of this source's text, but for its recorded edits."""
        if block.kind is BlockKind.IMAGE:
            text = _one_line(block.text)
            return not text or text in self._descriptions or text in self._other_descriptions
        if block.edits[:1] == (DRAWN_INITIAL,) and block.text[0] in self._descriptions:
            block = replace(block, text=f" {block.text[1:]}", edits=block.edits[1:])
        if (spelled := _before_notation(block)) is None:
            return False
        left_out = {"".join(edit.original.split()) for edit in block.edits if edit.start == edit.end}
        return (
            self._body.holds(spelled, left_out)
            or self._shown_body.holds(spelled, left_out)
            or self._script_text.holds(spelled, left_out)
        )

    def unmatched(self) -> Iterator[str]:
        """Yield the main text that is part of none of the blocks found so far."""
        return self._body.unmatched()

    def shows(self, text: str) -> bool:
        """Return whether a text node is still there once streamed chunks have replaced their placeholders."""
        return self._shown_body.has_node(text)

    def declared_texts(self) -> Iterator[str]:
        """Yield the values that the source states outside its body, such as titles."""
        if isinstance(self._output, dict):
            yield from (text for _, text in _strings(self._output))
        elif self._output and self._output.lstrip("\ufeff \t\r\n").startswith("---"):
            for line in self._output.partition("\n---")[0].splitlines():
                yield (value := line.partition(":")[2].strip())
                with suppress(ValueError):
                    yield str(json.loads(value))
        elif self._output:
            tree = self._tree if self._source is Source.PAGE else LexborHTMLParser(self._output)
            yield from (node.text() for node in tree.tags("title"))
            yield from (each or "" for node in tree.css("meta, doc") for each in node.attributes.values())
            yield from (text for _, text in _strings(read_jsonld(tree)))


def _before_notation(block: Block) -> str | None:
    """Return the text with its raised, lowered and mathematical parts as the source spells them.

    Returns None if such a part changes a letter, digit or sign.
    """
    parts: list[str] = [""]
    done = 0
    for edit in block.edits:
        if written := block.text[edit.start : edit.end]:
            is_sign = not edit.original and _NOTATION_SIGNS.issuperset(written)
            if not is_sign and _plain(written) != _plain(edit.original):
                return None
            if edit.start > done:
                parts += block.text[done : edit.start], ""
            parts[-1] += edit.original
            done = edit.end
    return ANY_SPACE.join(filter(None, map(_one_line, (*parts, block.text[done:]))))


def _plain(text: str) -> str:
    return _one_line(normalize("NFKC", text).replace("\N{MINUS SIGN}", "-"))


def _squeezed(text: str) -> str:
    """Drop spaces, and the control characters that one source may keep and another remove."""
    return "".join(filter(str.isprintable, _plain(text).replace(" ", "")))


def _unrecorded(source: SourceText, evidence: BlockEvidence) -> Iterator[str]:
    """Yield the source's main text that is in no block, kept or dropped."""
    texts = (
        text for block in evidence.blocks for text in (block.text, *(edit.original for edit in block.edits))
    )
    recorded, position = _squeezed(" ".join(texts)), 0
    for text in source.unmatched():
        wanted = _squeezed(text)
        if (found := recorded.find(wanted, position)) < 0 and (found := recorded.find(wanted)) < 0:
            if any(map(str.isalnum, text)) and source.shows(text):
                yield text
        else:
            position = found


def _has_headline(
    title: MetadataCandidate, evidence: BlockEvidence, sources: Mapping[Source, SourceText]
) -> bool:
    value = _one_line(title.value)
    shown = (block for block in evidence.blocks if block.id in title.origins and _is_part(value, block.text))
    if any(sources[block.source].holds(block) for block in shown):
        return True
    declared = (text for source in sources.values() for text in source.declared_texts())
    return any(_is_part(value, unescape(text)) for text in declared)


def _is_part(headline: str, text: str) -> bool:
    """Return whether the headline is all of `text`, or a part that a separator sets off."""
    before, found, after = _one_line(text).partition(headline)
    is_signed = headline[:1].isdecimal() and before[-1:] in ("-", "+", "\N{MINUS SIGN}", ",", ".")
    return (
        bool(found)
        and not is_signed
        and _is_separator(before.rstrip()[-1:])
        and _is_separator(after.lstrip()[:1])
    )


def _is_separator(character: str) -> bool:
    return not character.isalnum() and character not in (",", ".", "%")


def _image_descriptions(trees: Iterable[LexborHTMLParser]) -> set[str]:
    return {_one_line(node.attributes["alt"] or "") for tree in trees for node in tree.css("[alt]")}


def _bodies(trees: Iterable[LexborHTMLParser]) -> Iterator[LexborNode]:
    return (tree.body for tree in trees if tree.body is not None)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _strings(value: object) -> Iterator[tuple[str, str]]:
    """Yield each string in a JSON value, in order, with the key that it stands under."""
    waiting = [("", value)]
    while waiting:
        match waiting.pop():
            case key, str() as text:
                yield key, text
            case _, dict() as members:
                waiting += reversed(members.items())
            case key, list() as items:
                waiting += ((key, item) for item in reversed(items))
