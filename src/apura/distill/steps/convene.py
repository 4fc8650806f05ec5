"""T3 over the best signals."""

from apura.contracts.distill import Chain, Tier, TierStats, Vote
from apura.distill import council, tables
from apura.distill.council import Seat
from apura.distill.findings import Finding
from apura.distill.purse import Purse, Task
from apura.distill.run import Run, pass_of
from apura.distill.shelf import Shelf

# The best of all signals, and not of those still unheard: otherwise each rerun would hear ten more.
_BEST = """
    SELECT hash, min(id) FROM distill_findings f
    WHERE chain = 'signals' AND successor IS NULL AND NOT provisional AND confidence >= ? GROUP BY hash
    ORDER BY max(confidence) DESC,
        sum(max(1, (SELECT count(*) FROM distill_findings WHERE successor = f.id AND successor > 0))) DESC,
        min(id)
    LIMIT ?
"""
_VOTE = "SELECT vote FROM distill_votes WHERE (signal, model, viewpoint, prompt) = (?, ?, ?, ?)"


def convene(run: Run, purse: Purse) -> TierStats:
    shelf, settings = run.shelf, run.config.distill
    seats = council.seats(run.models(Tier.T3))
    best = shelf.database.rows(_BEST, settings.shortlist_confidence, settings.council_signals)
    tasks = [
        _task(shelf, shelf.finding(finding_id), seat)
        for signal, finding_id in best
        for seat in seats
        if not shelf.database.value(_VOTE, *_key(signal, seat))
    ]
    stats = purse.run(tasks, len(best) * len(seats) - len(tasks), run.step("T3 council", len(tasks)))
    for signal, _ in best:
        _record(run, signal, seats)
    return stats


def _key(signal: str, seat: Seat) -> tuple[str, ...]:
    done = pass_of(Chain.SIGNALS, Tier.T3, seat.model, council.PROMPT)
    return signal, done.model, seat.viewpoint, done.prompt


def _task(shelf: Shelf, signal: Finding, seat: Seat) -> Task[Vote]:
    def keep(vote: Vote) -> int:
        row = (*_key(signal.hash, seat), vote.model_dump_json())
        shelf.database.rows("INSERT OR REPLACE INTO distill_votes VALUES (?, ?, ?, ?, ?)", *row)
        return 0

    items = shelf.items_of([signal])
    return Task(
        {seat.role: seat.model},
        lambda model, hides: council.ask_vote(signal, items, seat.viewpoint, model, hides),
        keep,
    )


def _record(run: Run, signal: str, seats: list[Seat]) -> None:
    """Fewer seats than before, as under --offline, or too few votes, undo no decision."""
    database = run.shelf.database
    cast = filter(None, (database.value(_VOTE, *_key(signal, seat)) for seat in seats))
    verdict = council.decide(
        [Vote.model_validate_json(vote) for vote in cast], len(seats), run.config.distill.quorum
    )
    text = verdict.model_dump_json()
    known = database.rows("SELECT outcome, council FROM distill_verdicts WHERE signal = ?", signal)
    outcome, earlier = known[0] if known else ("no_quorum", None)
    is_weaker = outcome != "no_quorum" and (run.offline or verdict.outcome == "no_quorum")
    if verdict.votes and text != earlier and not is_weaker:
        with tables.changing(database) as tx:
            tx.execute(
                "INSERT OR REPLACE INTO distill_verdicts VALUES (?, ?, ?)", (signal, verdict.outcome, text)
            )
