"""Which prompts a case is put to, and which prompts each configured model must master."""

from dataclasses import dataclass

from apura.contracts.approvals import Suite
from apura.contracts.config import Config
from apura.contracts.models import ModelConfig
from apura.ops.evals.cases import Case
from apura.ops.evals.runtime_lanes import RUNTIME_LANES

LANES = RUNTIME_LANES


@dataclass(frozen=True)
class Duty:
    role: str
    model: ModelConfig
    suite: Suite
    prompts: tuple[str, ...]


def prompts_for(case: Case) -> list[str]:
    return [case.task]


def duties(config: Config) -> list[Duty]:
    return [
        Duty(role, model, "runtime", tuple(RUNTIME_LANES)) for role, model in config.models.runtime.items()
    ]
