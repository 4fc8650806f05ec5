"""The choice among metadata candidates."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from apura.contracts.article import Article
from apura.contracts.blocks import Block
from apura.contracts.metadata import MetadataCandidate, MetadataField
from apura.hygiene.jsonld import Node


def find_metadata(
    article: Article, tree: LexborHTMLParser | None, nodes: Sequence[Node], blocks: Sequence[Block]
) -> tuple[MetadataCandidate, ...]:
    titles = [(block.text, block.id) for block in blocks if block.kind == "heading" and block.level == 1]
    for output in (article.trafilatura, article.newspaper4k, article.readability):
        if isinstance(output, dict) and output.get("title"):
            titles.append((str(output["title"]), "extractor"))
    return tuple(MetadataCandidate("m1", MetadataField.TITLE, t, (o,), 1.0, True) for t, o in titles[:1])
