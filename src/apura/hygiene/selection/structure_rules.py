"""Correct the model's decisions where the page's structure says what a block is.

The public gold texts mostly omit quotations, embedded posts, footnotes, corrections and boxed replies, so
the model cannot learn them all. Inside the article's container they are kept by rule.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from apura.contracts.blocks import MarkKind
from apura.hygiene.letters import Char, Flags
from apura.hygiene.model.columns import group_sums, neighbours
from apura.hygiene.parse.layout import ELSEWHERE, SAME_SITE, Zone
from apura.hygiene.selection.boxes import MAX_LINK_LENGTH, Boxes
from apura.hygiene.selection.candidate import BlockCandidate, BlockReason
from apura.hygiene.selection.notes import footnotes, remarks
from apura.hygiene.selection.story import MIN_DOUBTFUL_LABEL, MIN_SENTENCE_LENGTH, MIN_WORDS, NEVER, Story

_BESIDE = Zone.ASIDE | Zone.FOOTER | Zone.CONTROL | Zone.CAPTION
_WIDGET = Zone.FORM | Zone.CONTROL | Zone.TIME
_UNDRAWN = Zone.HIDDEN | Zone.NOSCRIPT
_STOP, _QUESTION, _COLON = int(Char.STOP), int(Char.QUESTION), int(Char.COLON)

_MIN_NOTE_TITLE = 2.0
# In blocks from the nearest kept one.
_NEXT, _NEAR = 3, 6
_MAX_HEADING_LENGTH, _MAX_NAME_LENGTH = 120, 35
_MAX_HIDDEN_SHARE = 0.4
_MAX_ROUNDS = 5


def apply_structure(story: Story, candidates: list[BlockCandidate]) -> None:
    """Keep and drop blocks by rule, changing the candidates' reasons."""
    rules = _Rules(story)
    rules.restore()
    for index in np.flatnonzero(rules.kept & ~story.scored.kept).tolist():
        candidates[index].reason = BlockReason.STRUCTURE
    for index, reason in rules.unwanted():
        candidates[index].reason = reason


class _Rules:
    def __init__(self, story: Story) -> None:
        self._story, self._blocks, self._texts = story, story.layout.blocks, story.page.texts
        self._zones, self._last = story.zones, self._texts.columns["last"]
        self.kept = story.scored.kept.copy()
        self._is_readable = story.is_readable
        self._in_flow = self._is_readable & (self._zones & _BESIDE == 0) & story.is_unsuspected
        self._gaps = np.zeros(len(self.kept), np.intp)
        """For each block, how far back the last kept one is."""
        self._is_between = self.kept
        self._hidden_posts = self._find_hidden_posts()

    def _find_hidden_posts(self) -> list[int]:
        """Return the quotations that link to another site, and are hidden until its script draws them."""
        is_hidden = (self._zones & _UNDRAWN > 0) & (self._zones & NEVER & ~_UNDRAWN == 0)
        found = np.flatnonzero(self._story.inside & is_hidden & (self._zones & Zone.QUOTE > 0)).tolist()
        posts = {
            self._texts.units[n] for n in found for link in self._blocks[n].links if link[2] == ELSEWHERE
        }
        return [n for n in found if self._texts.units[n] in posts]

    def restore(self) -> None:
        """Run the rules that keep blocks, again and again, since each kept block brings others in reach."""
        self._keep(footnotes(self._story))
        self._keep(self._where(remarks(self._story)))
        boxes = Boxes(self._story)
        prose, plain = self._prose(), boxes.plain()
        # A list of links, however long, is one step.
        is_link = self._texts.linked > 0.5
        steps = (~(is_link & np.roll(is_link, 1))).cumsum()
        for _ in range(_MAX_ROUNDS):
            count = np.count_nonzero(self.kept)
            places = np.arange(len(self.kept))
            before, after = neighbours(self.kept)
            self._gaps = np.where(before < 0, places - self._story.start + 1, places - before)
            self._is_between = (before >= 0) & (after < len(places))
            is_near = np.where(before < 0, self._gaps, steps - steps[before]) <= _NEAR
            self._keep(self._where(prose & is_near))
            is_in_reach = (self._gaps[boxes.firsts] <= _NEXT) & (places > self.kept.argmax())
            self._keep(self._where(plain & is_in_reach))
            self._keep(self._where(boxes.introduced(self.kept)))
            for rule in (self._quotations, self._code, self._panels, self._questions, self._lists):
                self._keep(rule())
            if np.count_nonzero(self.kept) == count:
                break
        self._keep(self._bulleted_lines())
        self._keep(self._linked_sentences())
        self._keep(self._lead_ins())

    def _keep(self, indices: Iterable[int]) -> None:
        if found := list(indices):
            self.kept[found] = True

    def _where(self, mask: Flags) -> list[int]:
        """Return the dropped blocks in a mask."""
        found: list[int] = np.flatnonzero(mask & ~self.kept).tolist()
        return found

    def _prose(self) -> Flags:
        """Return a mask of sentences that read like news, in the flow or in a box of nothing but text."""
        story, texts, page = self._story, self._texts, self._story.page
        group = page.outline.groups[0]
        is_widget = (self._zones & _WIDGET > 0) | (texts.linked > 0.5)
        is_plain = ~story.is_apart | (
            (page.outline.totals(is_widget.astype(float))[group] == 0) & (page.images[group] == 0)
        )
        is_sentence: Flags = (
            texts.ends_sentence & (self._last != Char.EXCLAMATION) & (self._last != _QUESTION)
        )
        is_sentence &= (texts.sizes >= MIN_SENTENCE_LENGTH) & (texts.linked < 0.3) & ~texts.is_heading
        is_sentence &= self._in_flow & is_plain & ~story.is_repeated & (self._zones & Zone.FIGURE == 0)
        return is_sentence & story.reads_like_news

    def _units(self, mask: Flags) -> Iterator[list[int]]:
        """Yield the blocks of each list or quotation in the mask that is not wholly kept."""
        for _, unit in groupby(np.flatnonzero(mask).tolist(), self._texts.units.__getitem__):
            if not self.kept[indices := list(unit)].all():
                yield indices

    def _is_in_reach(self, index: int) -> bool:
        return bool(self._is_between[index] or self._gaps[index] <= _NEXT)

    def _quotations(self) -> Iterator[int]:
        """Yield whole quotations and embedded posts, unless they only link to a page of the site."""
        story = self._story
        is_quoted = self._is_readable & (self._zones & Zone.QUOTE > 0)
        is_quoted[self._hidden_posts] = True
        for unit in self._units(is_quoted):
            first = unit[0]
            is_comment = story.is_repeated[first] and not self._zones[first] & Zone.FIGURE
            is_placed = self._is_between[first] or (self._gaps[first] <= _NEXT and not is_comment)
            links = (link for n in unit for link in self._blocks[n].links if link[2] == SAME_SITE)
            is_teaser = sum(end - start for start, end, _ in links) > 0.6 * self._texts.sizes[unit].sum()
            if (is_placed or (self._last[first - 1] == _COLON and self.kept[first - 1])) and not is_teaser:
                yield from unit

    def _code(self) -> Iterator[int]:
        for index in self._where(self._is_readable & ((self._gaps <= _NEXT) | self._is_between)):
            block = self._blocks[index]
            is_marked = any(
                m.kind is MarkKind.CODE and m.end - m.start == len(block.text) for m in block.marks
            )
            if is_marked or self._texts.is_code[index]:
                yield index

    def _panels(self) -> Iterator[int]:
        """Yield the prose in an accordion or in tabs, with the title of each panel."""
        texts, is_panel = self._texts, self._is_readable & (self._zones & Zone.DETAILS > 0)
        if not is_panel.any():
            return
        is_prose = is_panel & (self._zones & _BESIDE == 0) & texts.ends_sentence & (texts.linked < 0.5)
        is_prose &= (self._story.scored.words > MIN_WORDS) & (self._story.worst_labels > MIN_DOUBTFUL_LABEL)
        previous = -_NEAR
        for index in np.flatnonzero(is_prose).tolist():
            if self.kept[index] or self._is_in_reach(index) or index - previous <= _NEXT:
                previous = index
                is_titled = self._is_readable[index - 1] and texts.sizes[index - 1] < _MAX_HEADING_LENGTH
                is_titled &= not self._story.is_sites_own[index - 1]
                yield from (index - 1, index) if is_titled else (index,)

    def _questions(self) -> Iterator[int]:
        """Yield an interview's questions with their answers, however short."""
        texts = self._texts
        is_plain = self._in_flow & (texts.linked < 0.3) & ~self._story.is_under_sites_title
        is_pair = np.zeros(len(is_plain), bool)
        is_pair[:-1] = is_plain[:-1] & (self._last[:-1] == _QUESTION) & is_plain[1:] & texts.ends_sentence[1:]
        is_answered = (
            np.roll((self._last == _STOP) & ~self._story.is_sites_own, -1) & ~self._story.is_sites_own
        )
        is_pair &= (group_sums(self._story.page.paths, is_pair) > 1) | is_answered
        previous = -_NEAR
        for index in np.flatnonzero(is_pair).tolist():
            if self.kept[index + 1] or self._gaps[index] <= _NEXT or index - previous <= _NEAR:
                previous = index
                yield from (index, index + 1)

    def _lists(self) -> Iterator[int]:
        """Yield lists that a kept sentence introduces with a colon. A list of linked headlines is teasers."""
        texts, end = self._texts, -_NEAR
        is_listed = self._story.inside & (self._zones & (Zone.LIST | Zone.TABLE) > 0)
        paths, linked = self._story.page.paths, texts.linked * texts.sizes
        for unit in self._units(is_listed & (self._zones & (NEVER | _BESIDE) == 0)):
            lead = unit[0] - 1
            is_led = (
                self.kept[lead] and self._last[lead] == _COLON and texts.sizes[lead] >= MIN_SENTENCE_LENGTH
            )
            last_kept = unit[0] - self._gaps[unit[0]]
            is_next = last_kept == lead or (last_kept == lead - 1 and texts.is_heading[lead])
            is_continued = lead == end or (is_next and paths[last_kept] == paths[unit[0]])
            is_continued |= self.kept[unit].mean() >= 0.5
            if (is_led or is_continued) and linked[unit].mean() < MAX_LINK_LENGTH:
                end = unit[-1]
                yield from unit

    def _bulleted_lines(self) -> Iterator[int]:
        """Yield the rest of a list that is typed as lines, each opened by the same dash or bullet."""
        texts, paths, previous = self._texts, self._story.page.paths, -1
        is_item = self._is_readable & (texts.columns["first"] >= Char.DASH.value) & (texts.linked < 0.5)
        for index in self._where(is_item):
            above = index - 1
            is_alike = (
                paths[above] == paths[index] and self._blocks[above].text[0] == self._blocks[index].text[0]
            )
            if index and is_alike and (self.kept[above] or above == previous):
                yield (previous := index)

    def _linked_sentences(self) -> Iterator[int]:
        """Yield wholly linked sentences in elements like the body's. A teaser has no full stop."""
        texts, paths = self._texts, self._story.page.paths
        is_sentence = (self._last == _STOP) & (texts.sizes > _MAX_NAME_LENGTH) & (texts.linked > 0.9)
        is_like_body = group_sums(paths, self.kept) > 1
        is_prose = self._story.scored.words > MIN_WORDS
        yield from self._where(
            self._is_readable & is_sentence & is_like_body & is_prose & (self._gaps <= _NEXT)
        )

    def _lead_ins(self) -> Iterator[int]:
        """Yield the heading or the time that stands right before a kept passage inside the body."""
        texts, story = self._texts, self._story
        is_short = (texts.sizes < _MAX_NAME_LENGTH) & ~texts.ends_sentence
        is_title = (texts.columns["strong"] > 0.9) | (story.note_scores > _MIN_NOTE_TITLE)
        is_title = texts.is_heading | (is_short & is_title & (texts.columns["share_digit"] == 0))
        is_time = is_short & (self._zones & Zone.TIME > 0) & (story.page.path_boxes > 1)
        is_open = self._is_readable & (texts.linked < 0.5) & ~story.is_sites_own
        is_open[: self.kept.argmax()] = is_open[-1] = False
        is_restored = self.kept & ~story.scored.kept
        is_boxed = ~story.holds(story.body) | (story.page.outline.groups[0] != story.body)
        for index in reversed(self._where(is_open & (is_title | is_time))):
            is_own = is_time[index] or (is_boxed[index] and self._in_flow[index])
            if is_restored[index + 1] or (is_own and self.kept[index + 1]):
                is_restored[index] = True
                yield index

    def unwanted(self) -> Iterator[tuple[int, BlockReason]]:
        """Yield kept blocks that no reader takes for the article. One rule never drops all the text."""
        texts, kept = self._texts, self.kept
        size = texts.sizes @ kept
        for zone, reason, limit in (
            (Zone.STRUCK_OUT, BlockReason.STRUCK_OUT, 1),
            # A larger hidden part is the rest of the article, behind a button or a paywall.
            (Zone.HIDDEN, BlockReason.HIDDEN, _MAX_HIDDEN_SHARE),
        ):
            found = kept & (self._zones & zone > 0)
            found[self._hidden_posts] = False
            is_few = zone is not Zone.HIDDEN or np.count_nonzero(found) <= 2
            if is_few and 0 < texts.sizes @ found < limit * size:
                yield from ((index, reason) for index in np.flatnonzero(found).tolist())
        for index in np.flatnonzero(kept[:-1] & texts.is_code[1:]).tolist():
            numbers = self._blocks[index].text.split()
            if numbers == [str(n) for n in range(1, len(numbers) + 1)]:
                yield index, BlockReason.DECORATION
