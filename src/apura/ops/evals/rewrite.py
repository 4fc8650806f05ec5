"""The baseline that ID selection is compared with: the model writes the article out. Nothing else uses it."""

from apura.contracts.base import Contract
from apura.contracts.models import MAX_OUTPUT_TOKENS
from apura.gateway.asker import Asker
from apura.gateway.request import Failure, Question
from apura.gateway.windows import pieces, room, rough_tokens, windows
from apura.ops.evals.assertions import Answer
from apura.ops.evals.trials import Trial

PROMPT = "rewrite"
_JSON_TOKENS = 64


class Rewritten(Contract):
    article: str


def rewrite(trial: Trial, asker: Asker) -> Answer | Failure:
    # Each window leaves room for an answer as long as itself, so the baseline never loses by truncation.
    tokens = min(room(asker.model, PROMPT, _JSON_TOKENS), MAX_OUTPUT_TOKENS) // 2
    lines = [
        piece for block in trial.cleaned.candidates if block.text for piece in pieces(block.text, tokens)
    ]
    parts = ["\n".join(window) for window in windows(lines, str, tokens)]
    answers = asker.ask_all(
        [
            Question(
                prompt=PROMPT, data=part, answer=Rewritten, output_tokens=rough_tokens(part) + _JSON_TOKENS
            )
            for part in parts
        ]
    )
    return answers if isinstance(answers, Failure) else Answer(text="\n\n".join(a.article for a in answers))
