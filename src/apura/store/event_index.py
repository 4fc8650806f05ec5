"""An index that gives each new report the ID of its event, at a cost that does not grow with its size."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from typing import TYPE_CHECKING

from apura.store.database import Database

if TYPE_CHECKING:
    from apura.language.events.features import EventFeatures
    from apura.language.events.grouping import EarlierReport

_MIGRATIONS = (
    """
    CREATE TABLE {name}_reports (
        id INTEGER PRIMARY KEY, report TEXT NOT NULL UNIQUE, event TEXT NOT NULL, features BLOB NOT NULL
    );
    CREATE INDEX {name}_reports_by_event ON {name}_reports (event);
    CREATE TABLE {name}_keys (day INTEGER, key INTEGER, id INTEGER, PRIMARY KEY (day, key, id)) WITHOUT ROWID;
    """,
)
# A client's name is a key of countless reports. This cap bounds the work for any size of index.
_MAX_REPORTS_PER_KEY = 12


class EventIndex:
    """Reports and their events, in the tables whose names start with `name`."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name
        database.migrate(name, [each.format(name=name) for each in _MIGRATIONS])

    def event_of(self, report: str) -> str | None:
        """Return the event of a report that was added."""
        event: str | None = self._database.value(
            f"SELECT event FROM {self._name}_reports WHERE report = ?", report
        )
        return event

    def match(self, features: "EventFeatures") -> str | None:
        """Return the earlier event that a report belongs to."""
        from apura.language.events.grouping import MIN_SCORE

        return next((event for event, score in self.scores(features).items() if score >= MIN_SCORE), None)

    def scores(self, features: "EventFeatures") -> dict[str, float]:
        """Return the earlier events that are most like a report, best first, each with its score."""
        from apura.language.events.grouping import score_events

        return score_events(features, self.candidates(features))

    def candidates(self, features: "EventFeatures") -> list["EarlierReport"]:
        """Return the few earlier reports that a new one is compared with."""
        from apura.language.events.features import EventFeatures
        from apura.language.events.grouping import MAX_EVENT_SIZE_COUNTED, EarlierReport

        members = f"SELECT 1 FROM {self._name}_reports WHERE event = r.event LIMIT {MAX_EVENT_SIZE_COUNTED}"
        query = f"""SELECT r.event, (SELECT count(*) FROM ({members})), r.features
            FROM json_each(?) ids JOIN {self._name}_reports r ON r.id = ids.value"""
        rows = self._database.rows(query, str(self._candidate_ids(features)))
        return [EarlierReport(event, size, EventFeatures.from_bytes(data)) for event, size, data in rows]

    def add(self, report: str, features: "EventFeatures", event: str) -> None:
        """Add a report that is not in the index yet."""
        with self._database.immediate() as tx:
            row = (report, event, features.to_bytes())
            tx.execute(f"INSERT INTO {self._name}_reports VALUES (NULL, ?, ?, ?)", row)
            added = tx.last_insert_rowid()
            keys = [(features.day, key, added) for key in features.lookup_keys()]
            tx.executemany(f"INSERT INTO {self._name}_keys VALUES (?, ?, ?)", keys)

    def remove(self, reports: Iterable[str]) -> None:
        """Take reports out of the index. The others keep their events."""
        from apura.language.events.features import EventFeatures

        with self._database.immediate() as tx:
            for report in reports:
                removal = f"DELETE FROM {self._name}_reports WHERE report = ? RETURNING id, features"
                for removed, data in self._database.rows(removal, report):
                    features = EventFeatures.from_bytes(data)
                    keys = [(features.day, key, removed) for key in features.lookup_keys()]
                    tx.executemany(f"DELETE FROM {self._name}_keys WHERE (day, key, id) = (?, ?, ?)", keys)

    def _candidate_ids(self, features: "EventFeatures") -> list[int]:
        """Return the reports of nearby days, or of no known day, that share the most and the rarest keys."""
        from apura.language.events.grouping import MAX_DAYS_APART
        from apura.language.events.pairs import MAX_COMPARED

        # An undated report is compared with the latest days.
        day = features.day or self._database.value(f"SELECT max(day) FROM {self._name}_keys") or 0
        days = sorted({0, *range(day - MAX_DAYS_APART, day + MAX_DAYS_APART + 1)})
        newest = f"""SELECT id FROM {self._name}_keys WHERE day = days.value AND key = keys.value
            ORDER BY id DESC LIMIT {_MAX_REPORTS_PER_KEY}"""
        query = f"""SELECT days.value, (SELECT group_concat(id) FROM ({newest}))
            FROM json_each(?) days, json_each(?) keys"""
        votes: dict[str, float] = defaultdict(float)
        for other_day, listed in self._database.rows(query, str(days), str(features.lookup_keys())):
            if listed:
                reports = listed.split(",")
                vote = 60 / (2 + len(reports)) / (2 + (abs(other_day - day) if other_day else 0))
                for report in reports:
                    votes[report] += vote
        return list(map(int, nlargest(MAX_COMPARED, votes, key=votes.__getitem__)))
