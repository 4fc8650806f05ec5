"""Which prompts a case is put to, and which prompts each configured model must master."""

from dataclasses import dataclass

from apura.contracts.approvals import Suite
from apura.contracts.config import Config
from apura.contracts.models import ModelConfig
from apura.distill.run import tier_models
from apura.ops.evals.cases import Case
from apura.ops.evals.distill_lanes import DISTILL_LANES, distill_prompts
from apura.ops.evals.runtime_lanes import RUNTIME_LANES
from apura.runtime.approvals import model_digest

LANES = RUNTIME_LANES | {name: lane for lanes in DISTILL_LANES.values() for name, lane in lanes.items()}


@dataclass(frozen=True)
class Duty:
    role: str
    model: ModelConfig
    suite: Suite
    prompts: list[str]


def prompts_for(case: Case) -> list[str]:
    return distill_prompts(case) if case.task == "distill" else [case.task]


def duties(config: Config) -> list[Duty]:
    """A model that serves in several roles has one duty in each suite, under the first of them."""
    asked: list[tuple[Suite, dict[str, ModelConfig], list[str]]] = [
        ("runtime", config.models.runtime, list(RUNTIME_LANES))
    ]
    asked += [("distill", tier_models(config, tier), list(lanes)) for tier, lanes in DISTILL_LANES.items()]
    found: dict[tuple[Suite, str], Duty] = {}
    for suite, models, prompts in asked:
        for role, model in models.items():
            duty = found.setdefault((suite, model_digest(model)), Duty(role, model, suite, []))
            duty.prompts.extend(name for name in prompts if name not in duty.prompts)
    return list(found.values())
