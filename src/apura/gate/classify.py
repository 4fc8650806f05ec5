"""The embedded gate: decide whether an article is about a profile's entity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from apura.contracts.decisions import Classification, Decision, Evidence
from apura.contracts.ecp import Profile, ProfileLike, load_profile
from apura.gate.article_index import ArticleIndex, index_article
from apura.gate.mentions import Mention, mentions_in, own_mentions
from apura.gate.quotes import statements, top_quotes
from apura.gate.rules import excluded, with_mentions
from apura.gate.thresholds import THRESHOLDS, Thresholds
from apura.gate.topics import match_topics
from apura.hygiene.cleaned import Cleaned

# An article that names nothing may still be about the entity, under a name that the profile lacks.
_MAX_CONFIDENCE = 0.99
# Above this probability that the entity is a subject, no topic could change the answer, so none is read.
_SETTLED = 0.8
# Below this probability that passing or rejecting is right, an LLM is worth asking.
_SURE = 0.75


@dataclass(frozen=True, slots=True)
class ContextMatch:
    """A related entity or a topic, with the probability that it is the article's main subject."""

    probability: float = 0.0
    evidence: Sequence[Evidence] = ()
    name: str = ""


@dataclass(frozen=True, slots=True)
class GateAssessment:
    """The probabilities behind a decision."""

    named: float
    """That the entity itself is named."""
    subject: float
    """That it is a subject of the article, if it is named."""
    context: ContextMatch
    """The related entity or topic that the article is most likely about."""
    evidence: Sequence[Evidence]
    """The sentences where the name means the entity or, failing that, where it means something else."""

    @property
    def probabilities(self) -> dict[Decision, float]:
        direct = self.named * self.subject
        unrelated = 1 - self.context.probability
        return {
            Decision.DIRECT_INHERENT: direct,
            Decision.CONTEXTUAL_INHERENT: (1 - direct) * self.context.probability,
            Decision.TANGENTIAL: (self.named - direct) * unrelated,
            Decision.NOT_RELATED: (1 - self.named) * unrelated,
        }


def classify(cleaned: Cleaned, ecp: ProfileLike) -> Classification:
    """Decide whether a `Cleaned` article is about the entity. Returns a `Classification`; stores nothing."""
    profile = load_profile(ecp)
    return excluded(cleaned, profile) or decide_for(assess(cleaned, profile), profile)


def decide_for(assessment: GateAssessment, profile: Profile) -> Classification:
    """Decide with the profile's `gate` and `publish_mentions`."""
    classification = decide(assessment, THRESHOLDS[profile.gate], mentions_pass=profile.publish_mentions)
    return with_mentions(classification, profile)


def assess(cleaned: Cleaned, profile: Profile) -> GateAssessment:
    """Run the models that the article needs. One that has no name or topic to look at loads none."""
    index = index_article(cleaned)
    own = own_mentions(index, profile)
    named = max((each.probability for each in own), default=0.0)
    subject, evidence = _judge_sections(index, own) if own else (0.0, [])
    context = _best_context(index, profile, named * subject)
    assessment = GateAssessment(named, subject, context, evidence)
    return _follow_examples(index, profile, assessment) if profile.examples else assessment


def decide(
    assessment: GateAssessment, thresholds: Thresholds, *, mentions_pass: bool = False
) -> Classification:
    """Turn probabilities into a decision, with its confidence and quotes."""
    decision, probabilities = _decision(assessment, thresholds), assessment.probabilities
    evidence = assessment.evidence
    if decision is Decision.CONTEXTUAL_INHERENT:
        evidence = [*assessment.context.evidence, *evidence[: assessment.named >= thresholds.sense]]
    passes = [Decision.DIRECT_INHERENT, Decision.CONTEXTUAL_INHERENT] + [Decision.TANGENTIAL] * mentions_pass
    passing, passed = sum(probabilities[each] for each in passes), decision in passes
    return Classification(
        decision=decision,
        confidence=round(min(probabilities[decision], _MAX_CONFIDENCE), 3),
        evidence=top_quotes(evidence),
        # A doubt between two kinds of rejection, or of pass, changes nothing that is worth paying for.
        unsure=(passing if passed else 1 - passing) < _SURE,
    )


def _decision(assessment: GateAssessment, thresholds: Thresholds) -> Decision:
    named = assessment.named >= thresholds.sense
    direct = named and assessment.subject >= thresholds.subject
    if assessment.context.probability >= thresholds.context:
        probabilities = assessment.probabilities
        if (
            not direct
            or probabilities[Decision.CONTEXTUAL_INHERENT] > probabilities[Decision.DIRECT_INHERENT]
        ):
            return Decision.CONTEXTUAL_INHERENT
    if direct:
        return Decision.DIRECT_INHERENT
    return Decision.TANGENTIAL if named else Decision.NOT_RELATED


def _judge_sections(index: ArticleIndex, mentions: list[Mention]) -> tuple[float, list[Evidence]]:
    from apura.gate.subject import judge_sections

    probability, quotes = judge_sections(index, mentions)
    return probability, statements(index, quotes)


def _follow_examples(index: ArticleIndex, profile: Profile, assessment: GateAssessment) -> GateAssessment:
    from apura.gate.examples import adjusted, nearest_examples

    named, subject = assessment.named, assessment.subject
    has_read_topics = bool(profile.topics) and named * subject < _SETTLED
    if not (neighbours := nearest_examples(index, profile, by_meaning=has_read_topics)):
        return assessment
    direct, contextual = Decision.DIRECT_INHERENT, Decision.CONTEXTUAL_INHERENT
    tangential, unrelated = Decision.TANGENTIAL, Decision.NOT_RELATED
    if named:
        named = adjusted(named, neighbours, {direct, tangential}, {unrelated})
        subject = adjusted(subject, neighbours, {direct}, {tangential, unrelated})
    context = _best_context(index, profile, named * subject)
    # An article that lacks the name can pass only as context, whichever pass the example has.
    passing = {contextual} if named else {contextual, direct}
    probability = adjusted(context.probability, neighbours, passing, {tangential, unrelated})
    context = ContextMatch(probability, context.evidence or index.opening[:1], context.name)
    return GateAssessment(named, subject, context, assessment.evidence)


def _best_context(index: ArticleIndex, profile: Profile, direct: float) -> ContextMatch:
    if direct >= _SETTLED:
        return ContextMatch()
    topics = (
        ContextMatch(each.probability, [each.evidence], each.topic) for each in match_topics(index, profile)
    )
    return max([ContextMatch(), *_related_matches(index, profile), *topics], key=attrgetter("probability"))


def _related_matches(index: ArticleIndex, profile: Profile) -> Iterator[ContextMatch]:
    by_name: dict[str, list[Mention]] = {}
    for each in mentions_in(index, profile):
        if each.related and each.genuine:
            by_name.setdefault(each.name, []).append(each)
    for name, mentions in by_name.items():
        from apura.gate.subject import judge_main_subject

        probability = max(each.probability for each in mentions) * judge_main_subject(index, mentions)
        yield ContextMatch(probability, statements(index, (each.evidence for each in mentions)), name)
