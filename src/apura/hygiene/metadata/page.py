"""The facts about a page that the title, author and date candidates are built from."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from apura.contracts.article import Article, Source
from apura.contracts.blocks import Block, BlockKind
from apura.hygiene.metadata.declared import read_declarations
from apura.hygiene.metadata.options import ScoredOption
from apura.hygiene.metadata.text import comparison_key, slug, split_words
from apura.hygiene.parse.layout import Layout, Zone
from apura.hygiene.parse.markup import Markup
from apura.hygiene.selection.candidate import BlockCandidate
from apura.language.identify import identify

_PARAGRAPH_CHARS = 90
_SAMPLE_BLOCKS = 12
_MIN_WORDS_IN_BODY = 3
_MAX_CLOSING_LINES = 5
_ANCESTORS = 12
_LABELLED_ANCESTORS = 4
_MAX_LABEL_LENGTH = 80
_HEADLINE_SEARCH_BLOCKS = 30
_LANDMARKS = frozenset(("article", "aside", "footer", "header", "main", "nav", "li", "a", "figure"))


class BlockElements(NamedTuple):
    """The page's elements, and the candidate behind each block, which tells in which element it starts."""

    layout: Layout
    candidates: Sequence[BlockCandidate]


class MetadataPage:
    """A page's declared values, text blocks, site name, and the positions of its headline and body."""

    def __init__(
        self, article: Article, markup: Markup | None, blocks: Sequence[Block], elements: BlockElements | None
    ) -> None:
        self._all_blocks, self._elements = blocks, elements
        self.tree = markup.tree if markup else None
        self.html = article.html or ""
        self.declared = read_declarations(article, markup)
        image, paragraph = BlockKind.IMAGE, BlockKind.PARAGRAPH
        self.blocks = texts = [block for block in blocks if block.kind is not image]
        kept = [index for index, block in enumerate(texts) if block.kept]
        prose = [n for n in kept if texts[n].kind is paragraph and len(texts[n].text) >= _PARAGRAPH_CHARS]
        prose = prose or kept or [0]
        self.start, self.end = prose[0], prose[-1]
        self.last = min(kept[-1], self.end + _MAX_CLOSING_LINES) if kept else 0
        """The last of the body's short closing lines, or else its last paragraph."""
        self.sample = " ".join(self.blocks[n].text[:600] for n in prose[:_SAMPLE_BLOCKS] if self.blocks)
        self.headline = self.start
        """The headline's block, once that is known."""
        self.title = ""
        self.title_origins: Sequence[str] = ()
        own = (
            declaration.text
            for declaration in self.declared["url"]
            if not declaration.origin.endswith("image")
        )
        url = (article.url or next(own, ""))[:1_000]
        # An archive's URL holds the day of its copy, and then the page's own URL.
        inner = url.partition("?")[0].rfind("/http") + 1
        url = url[inner:] if url.startswith(("http://", "https://"), inner) else url
        self.host, _, self.path = url.partition("//")[2].partition("/")
        self._host = "".join(split_words(self.host.lower()))
        self._sites = {comparison_key(declaration.text) for declaration in self.declared["site"]} - {""}

    def find_headline(self, titles: Sequence[ScoredOption]) -> None:
        """Record the chosen title and its block, or the nearest main heading if no block shows it."""
        title = next((each.option for each in titles if each.chosen), None)
        if title:
            self.title = comparison_key(title.value)
            self.title_origins = () if "block_part" in title.features else title.origins
        if title and "from_start" in title.features:
            self.headline = self.start + math.floor(title.features["from_start"])
        elif (index := self.main_heading()) is not None:
            self.headline = index

    def main_heading(self) -> int | None:
        """Return the index of the nearest first-level heading above the body."""
        above = range(
            min(self.start, len(self.blocks) - 1), max(self.start - _HEADLINE_SEARCH_BLOCKS, -1), -1
        )
        heading = BlockKind.HEADING
        return next((n for n in above if self.blocks[n].level == 1 and self.blocks[n].kind is heading), None)

    @property
    def is_declared_article(self) -> bool:
        """Whether the page declares a headline or a publication date, as only articles do."""
        return any(
            each.origin in ("json-ld:headline", "json-ld:datePublished", "meta:article:published_time")
            for each in (*self.declared["title"], *self.declared["date"])
        )

    @cached_property
    def opening(self) -> str:
        return self.sample[:1_500].casefold()

    @cached_property
    def language(self) -> tuple[str, float] | None:
        return identify(
            self.sample or self.title, (declaration.text for declaration in self.declared["language"])
        )

    def is_about_body(self, key: str) -> bool:
        """Whether several of a text's longer words are in the body's opening, as a headline's are."""
        return sum(len(word) > 3 and word in self.opening for word in set(key.split())) >= _MIN_WORDS_IN_BODY

    def site_likeness(self, text: str) -> int:
        """Return 2 if `text` is the site's declared name, 1 if it resembles that or the host, else 0."""
        key = comparison_key(text)
        if key in self._sites:
            return 2
        letters = slug(text) if len(key) < 2 * len(self._host) else ""
        return int(
            (len(letters) > 2 and letters in self._host)
            or any(site in key or key in site for site in self._sites)
        )

    def labels(self) -> str:
        """Return the classes and the like of all the page's elements, as one text."""
        return "".join(self._elements.layout.labels) if self._elements else ""

    def around(self, before: int, after: int) -> list[int]:
        """Return the indexes of the blocks near the headline and both ends of the body."""
        spans = (
            range(self.headline - before, self.headline + after + 1),
            range(self.start - after // 2, self.start + 2),
            range(self.end, max(self.end + after // 2, self.last + 2) + 1),
        )
        return sorted(filter(range(len(self.blocks)).__contains__, set().union(*spans)))

    def position_features(self, index: int) -> dict[str, float]:
        """Return features of a block's position. None is 0, which means an absent feature."""
        block = self.blocks[index]
        return {
            "block": 1,
            f"kind:{block.kind}": 1,
            f"reason:{block.reason}": 1,
            "from_headline": index - self.headline + 0.5,
            "from_start": index - self.start + 0.5,
            "from_end": index - self.end + 0.5,
            "block_chars": len(block.text),
            "block_score": block.score + 1,
            "containers": len(block.containers),
            **self._markup_features(int(block.id[1:]) - 1),
        }

    def _markup_features(self, number: int) -> dict[str, float]:
        """Return features of the elements around the nth of all the blocks, and of the images beside it."""
        beside = self._all_blocks[max(number - 1, 0) : number + 1]
        features: dict[str, float] = {"after_image": beside[0].kind is BlockKind.IMAGE}
        if (
            self._elements is None
            or (candidate := self._elements.candidates[number]).source is not Source.PAGE
        ):
            return features
        layout, element = self._elements.layout, candidate.raw.leaf
        features |= _zone_features(layout.zones[element])
        features[f"box:{layout.tags[candidate.raw.element]}"] = 1
        for depth in range(_LABELLED_ANCESTORS):
            if element and (label := layout.labels[element]):
                is_own = element >= candidate.raw.element or depth < 2
                features |= _label_features("own:" if is_own else "outer:", label[:_MAX_LABEL_LENGTH])
            element = layout.parents[element]
        return features


@lru_cache(maxsize=256)
def _zone_features(zones: int) -> dict[str, float]:
    return {f"zone:{zone.name}": 1 for zone in Zone if zones & zone}


@lru_cache(maxsize=1024)
def _label_features(prefix: str, label: str) -> dict[str, float]:
    # Four letters make one feature of `title` and `titulo`, or of `comment` and `comments`.
    return {prefix + word[:4]: 1 for word in split_words(label.lower()) if word.isalpha()}


def element_features(element: LexborNode) -> dict[str, float]:
    """Return features of an element's tag, its and its parents' classes, and the landmarks around it."""
    features = {f"tag:{element.tag}": 1.0}
    node: LexborNode | None = element
    for depth in range(_ANCESTORS):
        if node is None:
            break
        if depth < 3:
            get = node.attributes.get
            label = f"{get('class') or ''} {get('itemprop') or ''} {get('rel') or ''}"
            features |= _label_features("marked_outer:" if depth else "marked:", label[:_MAX_LABEL_LENGTH])
        if depth and (tag := node.tag) in _LANDMARKS:
            features[f"in:{tag}"] = 1
        node = node.parent
    return features
