"""Let the user overrule the models: log corrections, and keep the current results in line with the log."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

from apura.contracts.clock import timestamp
from apura.contracts.corrections import Correction, UserLabels
from apura.contracts.decisions import Decision, Sentiment
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.manifest import Manifest
from apura.contracts.urls import without_credentials
from apura.runtime.events import ArticleEvents, describe_event
from apura.store.corrections import CorrectionLog
from apura.store.identity import article_key, keys_of_url
from apura.store.records import Record
from apura.store.results import Results

if TYPE_CHECKING:
    from apura.runtime.overruling import Overruling


def correction_of(
    record: Record,
    decision: Decision | str | None = None,
    sentiment: Sentiment | str | None = None,
    *,
    copies: bool = True,
) -> Correction:
    """Return the entry that sets these labels on a result's article. With neither, it is an undo."""
    manifest = record.manifest
    try:
        return Correction(
            decision=Decision(decision.upper()) if decision else None,
            sentiment=Sentiment(sentiment.lower()) if sentiment else None,
            entity=manifest.entity,
            article=article_key(manifest),
            article_hash=manifest.article_hash,
            story_id=manifest.story_id if copies else None,
        )
    except ValueError as error:
        raise ApuraError(ErrorCode.INVALID_INPUT, str(error)) from error


class Corrector:
    """Corrects the results of one output folder. Safe to share among threads, and beside a running batch."""

    def __init__(self, results: Results, *, offline: bool = False) -> None:
        self._results, self._offline = results, offline
        self.log, self._events = CorrectionLog(results), ArticleEvents(results.database)
        self._event_features: dict[str, bytes] = {}

    @cached_property
    def overruling(self) -> "Overruling":
        """Loaded on first use, which a replay never reaches."""
        from apura.runtime.overruling import Overruling

        return Overruling(self._results)

    def find(self, article: str, entity: str | None = None) -> Record:
        """Return an article's current result, given its URL, or any of its results' fingerprint or file.

        `entity` is a stored name. It is needed if the article has results under several.
        """
        results, article = self._results, article.strip()
        if named := results.find(PurePath(article).stem.lower()):
            keys, entity = [article_key(named.manifest)], entity or named.manifest.entity
        else:
            keys = keys_of_url(results, article)
        names = [entity] if entity else results.entities()
        found = [record for name in names for key in keys if (record := results.current_of(key, name))]
        if len(found) == 1:
            return found[0]
        shown, entities = without_credentials(article), {each.manifest.entity for each in found}
        if len(entities) > 1:
            message = f"{shown} has results for {len(entities)} entities; name one with --entity"
        elif found:
            message = f"{len(found)} articles have the URL {shown}; give the fingerprint of one"
        else:
            message = f"there is no result for {shown}" + (f" under {entity}" if entity else "")
        raise ApuraError(ErrorCode.INVALID_INPUT, message)

    def check(self, entry: Correction) -> None:
        """Raise `ApuraError` if an entry cannot be applied. It also does the slow part of applying it."""
        from apura.runtime.overruling import labels_for

        for record in self.log.covered(entry):
            manifest = record.manifest
            revised, markdown = self._rewrite(
                manifest, labels_for(manifest, [*self.entries(manifest), entry])
            )
            if entry.sentiment and not markdown and article_key(revised) == entry.article:
                message = "a rejected article has no sentiment; give it a decision that publishes it too"
                raise ApuraError(ErrorCode.INVALID_INPUT, message)

    def apply(self, entries: Sequence[Correction]) -> list[Record]:
        """Log entries and rewrite the results that they cover, all or none. Returns those results."""
        if not entries:
            return []
        for entry in entries:
            self.check(entry)
        with self._results.writing(tidy=False):  # Tidying would wait for a running batch a second time.
            self.log.add(entries)
            return [self.settle(record) for record in self.covered(entries)]

    def settle_all(self) -> None:
        """Bring every current result in line with the log."""
        for record in self.covered(self.log.entries()):
            self.settle(record)

    def settle(self, record: Record) -> Record:
        """Return a result, rewritten first if it is current and does not show what the log says."""
        if not record.current or not self._is_outdated(record.manifest):
            return record
        with self._results.writing():
            record = self._results.find(record.fingerprint) or record  # Another process may have been first.
            manifest, markdown = self.revised(record.manifest, record.markdown)
            if manifest is record.manifest:
                return record
            manifest = manifest.model_copy(update={"revised_at": timestamp()})
            return self._results.revise(record, manifest, markdown)

    def revised(self, manifest: Manifest, markdown: bytes | None) -> tuple[Manifest, bytes | None]:
        """Inside `writing`: return a run's manifest and Markdown as the log would have them."""
        if not self._is_outdated(manifest):
            return manifest, markdown
        from apura.runtime.overruling import labels_for

        manifest, markdown = self._rewrite(manifest, labels_for(manifest, self.entries(manifest)))
        if markdown and not manifest.event_id:
            features = self._event_features.pop(manifest.article_hash, b"")
            manifest = manifest.model_copy(update={"event_id": self._events.assign(manifest, features)})
        return manifest, markdown

    def entries(self, manifest: Manifest) -> list[Correction]:
        """Return the entries that bear on a result's article, oldest first."""
        return self.log.covering(manifest.entity, article_key(manifest), manifest.story_id)

    def covered(self, entries: Iterable[Correction]) -> list[Record]:
        """Return the current results that these entries bear on, each once."""
        return list({each.id: each for entry in entries for each in self.log.covered(entry)}.values())

    def warm_up(self) -> None:
        """Load the models that a rescue needs, so that the first one is as quick as the rest."""
        from apura.enrichment.enrich import enrich
        from apura.hygiene.cleaned import Cleaned
        from apura.language.encoder.cache import downloads
        from apura.language.events.features import event_features

        sample = Cleaned.from_text("Apura reads the news of the day.", "Apura")
        with downloads(allowed=not self._offline):
            enrich(sample, {"name": "Apura"})
            event_features("Apura", sample.text, date.today())

    def _rewrite(self, manifest: Manifest, labels: UserLabels | None) -> tuple[Manifest, bytes | None]:
        from apura.language.encoder.cache import downloads

        with downloads(allowed=not self._offline):
            manifest, markdown = self.overruling.apply(manifest, labels)
            is_described = manifest.event_id or manifest.article_hash in self._event_features
            if markdown and not is_described and not self._events.known(manifest):
                text = self.overruling.cleaned(manifest).text
                self._event_features[manifest.article_hash] = describe_event(manifest, text)
        return manifest, markdown

    def _is_outdated(self, manifest: Manifest) -> bool:
        shown = manifest.correction
        if not (entries := self.entries(manifest)):
            return shown is not None
        from apura.runtime.overruling import labels_for

        wanted = labels_for(manifest, entries)
        return (wanted and wanted.corrected_at) != (shown and shown.corrected_at)
