"""The first model of a chain reads the residue, item by item."""

from collections.abc import Callable

from apura.contracts.distill import Chain, Tier, TierStats
from apura.contracts.models import ModelConfig
from apura.distill import extraction, tables
from apura.distill.inquiry import Harvest, Inquiry
from apura.distill.intake import RESIDUE
from apura.distill.items import Item
from apura.distill.purse import Purse, Task
from apura.distill.run import Run
from apura.distill.shelf import IS_DONE

_Ask = Callable[[Item, ModelConfig, bool], Inquiry[Harvest]]
_WAYS: dict[Chain, tuple[Tier, str, _Ask]] = {
    Chain.SIGNALS: (Tier.T1, extraction.SIGNALS_PROMPT, extraction.ask_signals),
    Chain.LEARNINGS: (Tier.T2, extraction.LEARNINGS_PROMPT, extraction.ask_learnings),
}


def extract(run: Run, chain: Chain, purse: Purse) -> TierStats:
    tier, prompt, ask = _WAYS[chain]
    models, shelf = run.models(tier), run.shelf
    done, preferred = run.passes(chain, tier, prompt)
    undone = f"SELECT item FROM {RESIDUE} r WHERE NOT {IS_DONE.format('r.item')} ORDER BY r.rowid"
    pending = tables.snapshot(shelf.database, "pending", undone, *done, *preferred)

    def task(item_hash: str) -> Task[Harvest]:
        def keep(harvest: Harvest) -> int:
            shelf.replace(item_hash, done, harvest.findings)
            return harvest.ungrounded

        return Task(models, lambda model, hides: ask(shelf.item(item_hash), model, hides), keep)

    tasks = (task(item_hash) for (item_hash,) in tables.paged(shelf.database, "pending"))
    residue = shelf.database.value(f"SELECT count(*) FROM {RESIDUE}")
    return purse.run(tasks, residue - pending, run.step(f"{tier} {chain}", pending))
