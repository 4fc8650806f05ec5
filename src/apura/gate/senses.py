"""Judge whether a name means the entity, and not a namesake or an ordinary word.

Capitals, neighbours and the profile's other words settle most cases. Only the rest pay for the encoder,
which compares the words around the name with the entity's description and with its namesakes'.
"""

from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from apura.gate import meaning
from apura.gate.article_index import ArticleIndex, NameMatch
from apura.gate.candidates import EntityCandidate
from apura.gate.models import SENSE_TREES, arrays, linear
from apura.gate.names import spellings, stems
from apura.gate.usage import LetterCase, Use, capitalised_neighbours, case_of, rarity, uses
from apura.language.arrays import Floats, sigmoid, softmax, unit
from apura.language.threads import one_thread

_SURELY_NOT, _SURELY = 0.05, 0.85
_UNOPPOSED = 0.99
_AS_LIKELY = 0.4
_SENTENCES_READ = 2
_CONTEXT = 200
_NEIGHBOURS = 5
_SHARPNESS = 20
_DISTINCTIVE = 30.0


class EncoderFeatures(NamedTuple):
    """What the encoder adds to the features of every match. What cannot be known is NaN."""

    fit: float = nan
    """How well the description suits the article."""
    lead: float = nan
    """By how much it beats the best of the namesakes'."""
    rival_fit: float = nan
    same_kind: float = nan
    """That the name is used for the kind of thing described: a person, a place, an organisation."""
    described_as_word: float = nan
    used_as_name: float = nan
    better_field: float = nan
    """By how much some other field suits the article better."""
    nearest_field: float = nan
    """How close the article's field is to the description."""
    sentences: float = nan
    """How much of an opening there is to judge by."""


@one_thread()
def probabilities(index: ArticleIndex, candidate: EntityCandidate) -> list[float]:
    """Return, for each of the candidate's matches, the probability that it means the candidate."""
    # Someone who writes a name in lower case, and says no more, follows the word in all its senses.
    plain = [match.spelling.is_plain and not candidate.is_described for match in candidate.matches]
    if all(plain):
        return [_UNOPPOSED] * len(plain)
    features = SenseFeatures(index, candidate, uses(candidate.matches))
    rows = features.surface()
    chances = SENSE_TREES.predict([(*row, *EncoderFeatures()) for row in rows])
    if _SURELY_NOT < chances.max() < _SURELY:
        encoded = features.encoded()
        chances = SENSE_TREES.predict([(*row, *encoded) for row in rows])
        if not isnan(encoded.lead):
            # Where capitals say nothing, the contest with the listed namesakes is all there is.
            mute = np.array([case_of(match) is LetterCase.MUTE for match in candidate.matches])
            chances = np.where(mute, sigmoid(np.array(encoded.lead)), chances)
    # The article's evidence is for its likeliest use of the name, not for a `vale a pena` further down.
    chances = chances * np.minimum(features.as_name / features.as_name.max() / _AS_LIKELY, 1)
    return [_UNOPPOSED if sure else float(chance) for sure, chance in zip(plain, chances, strict=True)]


@dataclass(frozen=True)
class SenseFeatures:
    """A candidate in one article, as the sense model's features."""

    index: ArticleIndex
    candidate: EntityCandidate
    uses: Floats

    @cached_property
    def as_name(self) -> Floats:
        """The probability that each match is used as a name, of whatever."""
        chances: Floats = self.uses[:, Use.ORGANISATION :].sum(axis=1)
        return chances

    def surface(self) -> list[list[float]]:
        """Return a row of features for each match, without the encoder."""
        candidate, matches = self.candidate, self.candidate.matches
        informative = stems(candidate.description) - stems(candidate.name)
        whole_name = set(spellings(candidate.name)[0].pieces)
        neighbours = list(map(capitalised_neighbours, matches))
        article = [
            float(self.as_name.max()),
            max(len(match.spelling.pieces) for match in matches),
            len({match.spelling.pieces for match in matches}) + candidate.companions,
            sum(stem in self.index.letters for stem in informative if len(stem) > 4) if informative else nan,
            matches[0].passage > 1 and len(matches) == 1,
            candidate.displaced,
            bool(candidate.rivals),
            all(set(match.spelling.pieces) < whole_name for match in matches),
            max(map(case_of, matches)),
            sum(not (before or after) for before, after in neighbours),
        ]
        return [
            [
                as_name,
                use[Use.LONGER],
                case_of(match),
                match.spelling.is_plain,
                *_rarity(match),
                *beside,
                *article,
            ]
            for match, use, as_name, beside in zip(matches, self.uses, self.as_name, neighbours, strict=True)
        ]

    @cached_property
    def _likeliest(self) -> list[NameMatch]:
        """The match that looks most like a name, and the next such in another sentence."""
        chosen: dict[str, NameMatch] = {}
        for at in np.argsort(-self.as_name, kind="stable"):
            chosen.setdefault(self.candidate.matches[at].sentence, self.candidate.matches[at])
        return list(chosen.values())[:_SENTENCES_READ]

    @cached_property
    def _contexts(self) -> list[meaning.Meaning]:
        return [meaning.of_text(self.index, without_name(match)) for match in self._likeliest]

    @cached_property
    def _setting(self) -> Floats:
        """The probability of each `Use`, judged from the rest of the sentence and the neighbours together."""
        scores = linear("setting", [each.vector for each in self._contexts]).mean(axis=0)
        return softmax(scores + np.log(self.uses[self.as_name.argmax()]) / 2)

    def similarity(self, description: str) -> list[float]:
        """Return the features from which a description's fit to the article is scored."""
        name = self.candidate.name
        bare, named = meaning.of_phrase(description), meaning.of_phrase(f"{name} ({description})")
        word, opening = meaning.of_phrase(name), meaning.opening(self.index).meaning
        near = np.array([[*each.similarity(bare), each.subject @ named.subject] for each in self._contexts])
        phrase = meaning.of_text(self.index, _phrase_around(self._likeliest[0]))
        pairs = (
            (
                _apart_from(word.subject, opening.subject),
                _apart_from(word.subject, bare.subject + named.subject),
            ),
            (_apart_from(word.vector, opening.vector), _apart_from(word.vector, named.vector)),
            (bare.vector, word.vector),
            (phrase.vector, named.vector),
            (opening.vector, named.vector),
        )
        return [*near.max(axis=0), *opening.similarity(bare), *(float(one @ other) for one, other in pairs)]

    def encoded(self) -> EncoderFeatures:
        """Return the features that need the encoder."""
        description, rivals = self.candidate.description, self.candidate.rivals
        others = [self.similarity(each) for each in rivals]
        encoded = EncoderFeatures(
            rival_fit=float(linear("fit", others).max()) if rivals else nan,
            used_as_name=float(self._setting[Use.ORGANISATION :].sum()),
        )
        if not description:
            return encoded
        own, kind = np.array(self.similarity(description)), _kind(description)
        # The known fields stand in for the namesakes that nobody listed.
        opening, wanted = meaning.opening(self.index), meaning.of_phrase(description).subject
        subject = unit(opening.meaning.subject + self._contexts[0].subject)
        fields = arrays()["fields"] @ subject
        return encoded._replace(
            fit=float(linear("fit", own)),
            lead=float(linear("lead", own - others).min()) if rivals else nan,
            same_kind=float(self._setting @ kind),
            described_as_word=float(kind[Use.WORD]),
            better_field=float(fields.max() - wanted @ subject),
            nearest_field=float(unit(softmax(fields * _SHARPNESS) @ arrays()["fields"]) @ wanted),
            sentences=min(len(opening.quotes), 3),
        )


def _kind(description: str) -> Floats:
    """The probability of each `Use`, for what is described."""
    return softmax(linear("kind", meaning.of_phrase(description).vector))


def _rarity(match: NameMatch) -> tuple[float, float]:
    name = match.spelling.written
    # A script without capitals has short tokens for its names too, so they would pass for common words.
    return (_DISTINCTIVE, 0.0) if name.lower() == name.upper() else rarity(name)


def without_name(match: NameMatch) -> str:
    """Return the sentence without the name, which would pull it toward its commonest sense."""
    before = match.sentence[max(match.start - _CONTEXT, 0) : match.start]
    return before + match.sentence[match.end : match.end + _CONTEXT].lstrip()


def _phrase_around(match: NameMatch) -> str:
    before, after = match.sentence[: match.start].split(), match.sentence[match.start :].split()
    return " ".join([*before[-_NEIGHBOURS:], *after[: _NEIGHBOURS + 1]])[:_CONTEXT]


def _apart_from(direction: Floats, vector: Floats) -> Floats:
    return unit(vector - (vector @ direction) * direction)
