"""Hygiene's LLM lane: the model names what the embedded model got wrong, and we copy the rest."""

from functools import partial

from apura.contracts.models import ModelConfig
from apura.gateway.asker import Asker
from apura.gateway.request import Failure, FailureKind, Question
from apura.hygiene.cleaned import Cleaned
from apura.hygiene.llm.answer import Corrections, changes, check
from apura.hygiene.llm.revision import revise
from apura.hygiene.llm.view import PROMPT, View, views


def questions(cleaned: Cleaned, model: ModelConfig) -> list[Question[Corrections]]:
    """One for each window of the page."""
    return [_question(view, cleaned) for view in views(cleaned, model)]


def review(cleaned: Cleaned, asker: Asker) -> Cleaned | Failure:
    shown = views(cleaned, asker.model)
    if not shown:
        return cleaned
    answers = asker.ask_all([_question(view, cleaned) for view in shown])
    if isinstance(answers, Failure):
        return answers
    try:
        return revise(cleaned, list(map(changes, shown, answers)), asker.model.model)
    except ValueError as error:  # Windows that are each plausible may not be so together.
        return Failure(FailureKind.INVALID_ANSWER, str(error))


def _question(view: View, cleaned: Cleaned) -> Question[Corrections]:
    return Question(
        prompt=PROMPT,
        data=view.text,
        answer=Corrections,
        output_tokens=view.output_tokens,
        check=partial(check, cleaned, view),
        choices={
            "drop": [str(line.number) for line in view.lines if line.block.kept],
            "restore": [str(line.number) for line in view.lines if not line.block.kept],
            "meta": list(view.metadata),
            "unlink": list(view.links),
            "repairs": (damaged := [line.number for line in view.lines if line.damaged]),
            "block": damaged,
        },
    )
