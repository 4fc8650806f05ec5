"""Give published articles their event IDs. The index holds one report for each story, so copies share one."""

from collections.abc import Iterable
from datetime import date, timedelta

from apura.contracts.batching import batched
from apura.contracts.manifest import Manifest, State
from apura.contracts.outlets import outlet_of
from apura.runtime.stored import stored_texts
from apura.store.database import Database
from apura.store.event_index import EventIndex
from apura.store.records import Record
from apura.store.results import Results
from apura.store.stories import own_story

_INDEX = "event"
_STORIES_PER_COMMIT = 64
# A rebuild reads only the days that new articles are likely to be compared with.
_RECOVERED = timedelta(days=7)


class ArticleEvents:
    """The events of an output folder's published articles."""

    def __init__(self, database: Database) -> None:
        self._database, self._index = database, EventIndex(database, _INDEX)

    def known(self, manifest: Manifest) -> str | None:
        """Return the event that the index has for a result's story."""
        return self._index.event_of(_story(manifest))

    def assign(self, manifest: Manifest, features: bytes) -> str:
        """Return the event of a result's story: the one it has, an earlier one that fits, or a new one."""
        from apura.language.events.features import EventFeatures

        with self._database.immediate():
            if event := self.known(manifest):
                return event
            story, parsed = _story(manifest), EventFeatures.from_bytes(features)
            event = manifest.event_id or self._index.match(parsed) or story
            self._index.add(story, parsed, event)
            return event

    def forget(self, story: str) -> None:
        """Take a story out of the index. The manifests keep their IDs."""
        if self._index.event_of(story):
            self._index.remove([story])


def describe_event(manifest: Manifest, text: str) -> bytes:
    """Return the features of a published article with this running text, for `ArticleEvents.assign`."""
    from apura.language.events.features import event_features

    summary = manifest.hygiene
    assert summary, "only a failure has none"
    features = event_features(summary.title or "", text, _day(manifest))
    return features.from_outlet(outlet_of(summary.url) or summary.outlet).to_bytes()


def event_ids(results: Results, records: Iterable[Record]) -> dict[str, str]:
    """Return the event ID of each published result, by fingerprint.

    Results that were stored without one are grouped now, once, even if `results` is read-only.
    """
    events = ArticleEvents(results.database)
    manifests = [record.manifest for record in records if record.packed_markdown]
    _index(results, [each for each in manifests if not each.event_id and not events.known(each)])
    return {each.fingerprint: each.event_id or events.known(each) or _story(each) for each in manifests}


def recover_events(results: Results) -> None:
    """Put the latest stories back into a rebuilt index, under the IDs that their manifests record."""
    latest = max((_day(each.manifest) for each in results.current(state=State.PUBLISHED)), default=None)
    if latest:
        events, since = ArticleEvents(results.database), min(latest, date.today()) - _RECOVERED
        recent = (each.manifest for each in results.current(since=since, state=State.PUBLISHED))
        _index(results, [each for each in recent if each.event_id and not events.known(each)])


def _index(results: Results, manifests: list[Manifest]) -> None:
    if not manifests:
        return
    by_story = {_story(each): each for each in sorted(manifests, key=_day)}
    with Database(results.database.path) as database:
        events = ArticleEvents(database)
        for batch in batched(by_story.values(), _STORIES_PER_COMMIT):
            features = [describe_event(each, _stored_text(results, each)) for each in batch]
            with database.immediate():
                for manifest, described in zip(batch, features, strict=True):
                    events.assign(manifest, described)


def _stored_text(results: Results, manifest: Manifest) -> str:
    _, blocks = stored_texts(results, manifest) or (None, [])  # The headline will do.
    return "\n".join(blocks)


def _story(manifest: Manifest) -> str:
    return manifest.story_id or own_story(manifest.article_hash)


def _day(manifest: Manifest) -> date:
    return date.fromisoformat(manifest.day)
