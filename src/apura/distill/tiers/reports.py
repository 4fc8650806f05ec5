"""Describe a signal as a report of an event, so that it can be compared with others."""

from collections.abc import Callable

from apura.distill.corpus.items import Item
from apura.distill.findings import Finding, ItemOrigin
from apura.distill.tiers.context import find_opening
from apura.language.encoder.vectors import TokenStates, token_states
from apura.language.events.features import EventFeatures, event_features
from apura.language.trimming import trim_credits


def signal_features(
    signal: Finding, item: Item, origin: ItemOrigin, encode: Callable[[str], TokenStates] = token_states
) -> EventFeatures:
    """Describe an article's main event by the article, and any other signal by its own sentences."""
    sentences = item.sentences
    opening = find_opening(sentences, is_continuation=origin.is_continuation)
    own = sorted(each.sentence for each in signal.evidence + signal.also if each.item == item.hash)
    if opening.headline is not None and own[0] in (opening.headline, opening.lead):
        headline, body = sentences[opening.headline], sentences[opening.lead :]
    else:
        headline, body = signal.statement, [sentences[at] for at in own]
    lead = trim_credits(body[0], is_headline=False)

    def encode_once(text: str) -> TokenStates:
        """The reader has encoded the whole lead, so take the states of its start from there."""
        if not lead.startswith(text):
            return encode(text)
        states = encode(lead)
        count = sum(end <= len(text) for _, end in states.offsets)
        return TokenStates(states.offsets[:count], states.vectors[:count], states.ids[:count])

    return event_features(headline, "\n".join(body), origin.date, encode_once)
