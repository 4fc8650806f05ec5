"""First-pass features: where a block stands in the page's tree, and what stands around it."""

import numpy as np

from apura.hygiene.document import Document
from apura.hygiene.jsonld import types_of
from apura.hygiene.layout import Zone
from apura.hygiene.letters import Floats, Ints
from apura.hygiene.model.columns import Columns, group_sums, shifted, windows
from apura.hygiene.model.text import Texts
from apura.hygiene.model.tokens import label_bag
from apura.hygiene.outline import Outline

_TAG_CODES = {tag: code for code, tag in enumerate(("p", "blockquote", "li", "dd", "td", "section", "div"))}
_PROSE = 80


class Page:
    """A page with at least one piece, as the arrays that both passes read."""

    def __init__(self, document: Document) -> None:
        layout = document.layout
        self.texts = Texts(layout.pieces, document.title, document.description)
        self.outline = outline = Outline(layout)
        self.count = len(layout.pieces)
        self.zones: Ints = np.array(layout.zones)
        self.names, names = self._distinct_names(document)
        """For each element, the number of its tag and label."""
        self.bag = label_bag(names)
        self._tags = np.array([_TAG_CODES.get(name.partition(" ")[0], len(_TAG_CODES)) for name in names])
        self.is_story = np.array([name.startswith("article ") for name in names])[self.names]
        self.paths = self._paths((self.names + 1) ** 3 * 0x9E3779B1 % 1_000_000_007)
        """Blocks with equal tags and labels from the body down have the same number."""
        self.tag_paths = self._paths(1 << 3 * self._tags[self.names])
        places = [image.piece.leaf + 1 for image in layout.images]
        running = np.cumsum(np.bincount(places, minlength=len(layout.tags) + 1))
        self.images: Ints = running[outline.ends] - running[:-1]
        self.images_before = np.bincount(
            [image.position for image in layout.images], minlength=self.count + 1
        )
        self.declared: Floats = np.full(self.count, -1.0)
        if document.declared_body:
            self.declared = document.stream.find_in(document.declared)[0]
        self.is_live = any("liveblogposting" in types_of(node) for node in document.jsonld)
        texts = self.texts
        rank = texts.like_title + 0.45 * (texts.levels == 1) + 0.1 * texts.is_heading - 0.2 * texts.linked
        self.headline = int(np.argmax(rank - 0.3 * self.within(Zone.HIDDEN | Zone.NAVIGATION)))
        self.headline_rank = float(rank[self.headline])

    def _distinct_names(self, document: Document) -> tuple[Ints, list[str]]:
        outline, layout = self.outline, document.layout
        leaves = np.cumsum(np.bincount(outline.leaves + 1, minlength=len(layout.tags) + 1))
        useful = np.flatnonzero(leaves[outline.ends] > leaves[:-1])
        numbers: dict[str, int] = {}
        tags, labels = layout.tags, layout.labels
        names = np.zeros(len(tags), np.intp)
        names[useful] = [numbers.setdefault(f"{tags[n]} {labels[n]}", len(numbers)) for n in useful.tolist()]
        return names, list(numbers)

    def _paths(self, codes: Ints) -> Ints:
        sums = self.outline.down(codes.astype(float))[self.outline.elements]
        return np.unique(sums, return_inverse=True)[1]

    def within(self, zones: int) -> Floats:
        return ((self.zones[self.outline.leaves] & zones) > 0).astype(float)

    def tag_of(self, elements: Ints) -> Ints:
        return self._tags[self.names[elements]]


def structure_columns(page: Page) -> Columns:
    texts, outline = page.texts, page.outline
    prose = np.where(texts.plain > _PROSE, texts.plain, 0.0)
    zones = page.zones[outline.leaves]
    return {
        **texts.columns,
        **{f"zone_{zone.name}": zones & zone.value for zone in Zone},
        **_place(page, prose),
        **_groups(page, prose),
        **_repetition(page),
        **_surroundings(page, prose),
    }


def _place(page: Page, prose: Floats) -> Columns:
    outline, texts = page.outline, page.texts
    running, total = np.cumsum(prose), prose.sum() + 1
    holders = outline.holds(outline.elements[page.headline])
    shared = outline.nearest(holders)[outline.elements]
    forks = outline.down(outline.forks)
    top_headings = np.cumsum(texts.levels == 1)
    present = int(np.bitwise_or.reduce(page.zones))
    return {
        "tag": page.tag_of(outline.elements),
        "parent_tag": page.tag_of(outline.parents[outline.elements]),
        "inline_depth": outline.depths[outline.leaves] - outline.depths[outline.elements],
        "wrappers": outline.depths[outline.elements] - outline.depths[outline.groups[0]],
        "elements_inside": outline.ends[outline.elements] - outline.elements,
        "prose_before": (running - prose) / total,
        "page_prose": total,
        "page_is_live": page.is_live,
        "declared": page.declared,
        "page_has_article": present & Zone.ARTICLE.value,
        "page_has_body": present & Zone.ARTICLE_BODY.value,
        "headline_rank": page.headline_rank,
        "after_headline": np.arange(page.count) - page.headline,
        "prose_after_headline": running - prose - running[page.headline],
        "top_headings_after_headline": top_headings - top_headings[page.headline],
        "forks_above_headline": forks[outline.elements[page.headline]] - forks[shared],
        "forks_below_headline": forks[outline.elements] - forks[shared],
        "prose_with_headline": outline.totals(prose)[shared] / total,
    }


def _groups(page: Page, prose: Floats) -> Columns:
    outline, texts = page.outline, page.texts
    sizes, plain, held = (outline.totals(values) for values in (texts.sizes, texts.plain, prose))
    total = held[0] + 1
    columns: Columns = {}
    for level, group in enumerate(outline.groups):
        columns |= {
            f"group{level}_count": outline.counts[group],
            f"group{level}_prose": held[group] / total,
            f"group{level}_plain": plain[group] / (sizes[group] + 1),
            f"group{level}_size": plain[group] / (outline.counts[group] + 1),
            f"group{level}_images": page.images[group] / (outline.counts[group] + 1),
        }
    for name, group in (("siblings", outline.groups[0]), ("path", page.paths), ("tag_path", page.tag_paths)):
        mass, count = group_sums(group, prose), np.bincount(group)[group]
        columns |= {
            f"{name}_count": count,
            f"{name}_of_best": mass / (mass.max() + 1),
            f"{name}_size": group_sums(group, texts.plain) / count,
            f"{name}_sentences": group_sums(group, texts.ends_sentence) / count,
        }
    return columns


def _repetition(page: Page) -> Columns:
    """Comments, teasers and a live blog's entries are many small boxes of one shape."""
    outline, texts = page.outline, page.texts
    group = outline.groups[0]
    is_first = np.zeros(page.count)
    is_first[np.unique(group * page.count + page.paths, return_index=True)[1]] = 1
    times = outline.totals(page.within(Zone.TIME))
    teasers = outline.totals(texts.is_heading * texts.linked)
    return {
        "path_boxes": group_sums(page.paths, is_first),
        "group0_times": times[group] / (outline.counts[group] + 1),
        "group1_times": times[outline.groups[1]] / (outline.counts[outline.groups[1]] + 1),
        "group0_teasers": teasers[group] / (outline.counts[group] + 1),
    }


def _surroundings(page: Page, prose: Floats) -> Columns:
    texts, outline = page.texts, page.outline
    climb = outline.depths[outline.elements] - outline.shared_depths
    columns: Columns = {
        "climb_before": climb,
        "climb_after": outline.depths[outline.elements] - shifted(outline.shared_depths, 1, 1),
        "images_before": page.images_before[:-1],
        "images_after": page.images_before[1:],
    }
    for step in (-1, 1):
        columns |= {
            f"plain{step:+}": shifted(texts.plain, step),
            f"linked{step:+}": shifted(texts.linked, step),
            f"level{step:+}": shifted(texts.levels, step),
            f"last{step:+}": shifted(texts.columns["last"], step),
        }
    for name, values, width in (("prose", prose, 3), ("prose", prose, 10), ("linked", texts.linked, 5)):
        columns[f"{name}_{width}_before"], columns[f"{name}_{width}_after"] = windows(values, width)
    return columns


def lexical_columns(page: Page, words: Floats, labels: Floats) -> Columns:
    """From the learned scores of each piece's words, and of each distinct tag and label."""
    outline = page.outline
    scores = labels[page.names]
    summed = outline.down(scores)
    columns: Columns = {
        "words": words,
        "words-1": shifted(words, -1, 0),
        "words+1": shifted(words, 1, 0),
        "words_of_siblings": group_sums(outline.groups[0], words)
        / np.bincount(outline.groups[0])[outline.groups[0]],
        "label": summed[outline.leaves] - summed[outline.parents[outline.elements]],
        "labels": summed[outline.leaves],
        "labels_of_best": summed[outline.leaves] - summed[outline.leaves].max(),
        "labels_lowest": outline.lowest(scores)[outline.leaves],
        "labels_highest": -outline.lowest(-scores)[outline.leaves],
    }
    below = outline.leaves
    for level, group in enumerate(outline.groups):
        columns[f"labels_below_group{level}"] = summed[below] - summed[group]
        below = group
    return columns
