"""Choose each metadata field's value: the best candidate if it is likely enough, otherwise none."""

from collections.abc import Sequence

from apura.contracts.article import Article
from apura.contracts.blocks import Block
from apura.contracts.metadata import MetadataCandidate, MetadataField
from apura.hygiene.metadata.agreed import PUBLISHED, agreed_authors, agreed_date, agreed_title
from apura.hygiene.metadata.authors import MARKED, SITE_WIDE, author_options
from apura.hygiene.metadata.coauthors import choose_authors
from apura.hygiene.metadata.dates import date_options
from apura.hygiene.metadata.model import WORDING, OptionScorer
from apura.hygiene.metadata.options import Option, Options, ScoredOption
from apura.hygiene.metadata.outlets import outlet_options
from apura.hygiene.metadata.page import BlockElements, MetadataPage
from apura.hygiene.metadata.titles import title_options
from apura.hygiene.parse.markup import Markup
from apura.language.identify import primary_code

_SCORERS = {
    field: OptionScorer(field) for field in (MetadataField.TITLE, MetadataField.AUTHOR, MetadataField.DATE)
}
_MIN_PROBABILITY = {MetadataField.TITLE: 0.05, MetadataField.DATE: 0.1, MetadataField.AUTHOR: 0.2}
# A name that is only text is more often someone in the story, which is the worst mistake.
_MIN_IF_MARKED, _MIN_IF_ONLY_TEXT, _MIN_IF_SITE_WIDE = 0.12, 0.35, 0.6
# Extractors drop the byline, so a date in their text is more often part of the story.
_MIN_DATE_WITHOUT_PAGE = 0.2
_DISCOUNT, _HEADLINE_WORDS_IN_BODY, _READERS_WORDING = 0.25, 4, -2.5
_LEAD_LENGTH = 25
_MAX_ALTERNATIVES = 4
# If one of these origins is present, a date is chosen however low the scores are.
_STATED = frozenset((*PUBLISHED, "newspaper4k:date", "readability:date"))


def find_metadata(
    article: Article, markup: Markup | None, blocks: Sequence[Block], elements: BlockElements | None
) -> tuple[MetadataCandidate, ...]:
    """Return the chosen values and the best alternatives. `blocks` includes the dropped ones."""
    page = MetadataPage(article, markup, blocks, elements)
    titles = agreed_title(page) or _choose(MetadataField.TITLE, title_options(page))
    page.find_headline(titles)
    fields = {
        MetadataField.TITLE: titles,
        MetadataField.AUTHOR: agreed_authors(page) or _choose(MetadataField.AUTHOR, author_options(page)),
        MetadataField.DATE: agreed_date(page) or _choose(MetadataField.DATE, date_options(page)),
        MetadataField.LANGUAGE: _language(page),
        MetadataField.OUTLET: outlet_options(page),
    }
    found = ((field, *each) for field, scored in fields.items() for each in scored)
    return tuple(
        MetadataCandidate(f"m{number}", field, option.value, tuple(option.origins), round(score, 3), chosen)
        for number, (field, option, score, chosen) in enumerate(found, 1)
    )


def _choose(field: MetadataField, options: Options) -> list[ScoredOption]:
    return pick(field, options, _SCORERS[field](options))


def pick(field: MetadataField, options: Options, probabilities: Sequence[float]) -> list[ScoredOption]:
    """Return the chosen options in source order, followed by the best alternatives."""
    scores = {key: each * _discount(options[key]) for key, each in zip(options, probabilities, strict=True)}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    is_stated = field is MetadataField.DATE and any(_STATED.intersection(o.origins) for o in options.values())
    likely = [key for key in ranked if is_stated or scores[key] >= _min_probability(field, options, key)]
    chosen = (
        choose_authors(options, likely, scores) if field is MetadataField.AUTHOR and likely else likely[:1]
    )
    alternatives = [key for key in ranked if key not in chosen][:_MAX_ALTERNATIVES]
    listed = [key for key in options if key in chosen] + alternatives
    return [ScoredOption(options[key], scores[key], key in chosen) for key in listed]


def _discount(option: Option) -> float:
    """Return the factor for three kinds of false value that the labelled pages have too few of."""
    get = option.features.get
    names_section = get("words_in_body") == 0 and get("fewer_in_body", 0) >= _HEADLINE_WORDS_IN_BODY
    # Just after the body, a name under classes such as `comment` is a reader's.
    is_reader = get("from_end", 0) > 0 and get(WORDING, 0) < _READERS_WORDING
    # A date that only a sentence of the body gives is that of an event in the story.
    is_event = (
        get("origins") == 1
        and get("reason:body")
        and get("is_sentence")
        and get("chars_before", 0) > _LEAD_LENGTH
    )
    return _DISCOUNT if names_section or is_reader or is_event else 1


def _min_probability(field: MetadataField, options: Options, key: str) -> float:
    if field is MetadataField.DATE and not options.shared["page:whole"]:
        return _MIN_DATE_WITHOUT_PAGE
    option = options[key]
    if option.features.get(SITE_WIDE):
        return _MIN_IF_SITE_WIDE
    if field is MetadataField.AUTHOR and "whole_claim" not in option.features:
        return _MIN_IF_MARKED if MARKED in option.origins else _MIN_IF_ONLY_TEXT
    return _MIN_PROBABILITY[field]


def _language(page: MetadataPage) -> list[ScoredOption]:
    if page.language is None:
        return []
    code, probability = page.language
    declared = page.declared["language"]
    origins = dict.fromkeys(
        declaration.origin for declaration in declared if primary_code(declaration.text) == code
    )
    return [ScoredOption(Option(code, [*origins] or ["text"]), probability, True)]
