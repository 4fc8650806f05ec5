"""The runtime's rules on money: only cheap models, and never without a cap."""

from apura.contracts.config import Config
from apura.contracts.models import Budget, micro_usd
from apura.gateway.prices import FREE, peak_rates
from apura.gateway.request import Scope


def runtime_faults(config: Config) -> list[tuple[str, str]]:
    """Each problem that keeps the runtime from using its models, with the remedy."""
    faults, budget = [], config.budget
    for role, model in config.models.runtime.items():
        rates = peak_rates(model)
        if rates and float(rates.output) > budget.output_price_ceiling:
            problem = (
                f"models.{role}: {model.model} costs ${float(rates.output):g} a million output tokens, "
                f"above the runtime's ceiling of ${budget.output_price_ceiling:g}"
            )
            faults.append((problem, "choose a cheaper model, or raise output_price_ceiling under [budget]"))
        if rates != FREE and budget.daily_usd is None:
            problem = f"models.{role}: {model.model} costs money, and budget.daily_usd is not set"
            faults.append((problem, "set daily_usd under [budget], or `local = true` for your own hardware"))
    return faults


def daily_scopes(budget: Budget) -> tuple[Scope, ...]:
    """The runtime's cap for the UTC day, if it has one."""
    return () if budget.daily_usd is None else (Scope("daily_usd", micro_usd(budget.daily_usd), daily=True),)


def runtime_scopes(budget: Budget, article_hash: str) -> tuple[Scope, ...]:
    if budget.article_usd is None:
        return daily_scopes(budget)
    # By the day, or a few time-outs, which keep their reservations, would block the article for ever.
    article = Scope(f"article_usd:{article_hash[:32]}", micro_usd(budget.article_usd), daily=True)
    return (*daily_scopes(budget), article)
