"""Coordinate runs, in the one process that owns the store and makes every paid call."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import cache
from typing import TYPE_CHECKING, Self

from apura.contracts.article import Article
from apura.contracts.config import ConfigLike, load_config
from apura.contracts.corrections import UserLabels
from apura.contracts.ecp import Profile
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.hashing import canonical, digest, sha256
from apura.contracts.manifest import Manifest
from apura.contracts.reading import StrPath
from apura.contracts.result import Result
from apura.gate.protocol import Classifier, check_classifier, load_classifier
from apura.gateway import paid_replies
from apura.gateway.context import run_context
from apura.runtime import approvals
from apura.runtime.corrections import Corrector
from apura.runtime.events import ArticleEvents
from apura.runtime.rebuild import catch_up
from apura.runtime.review import review, skip_decided
from apura.runtime.stored import stored_result
from apura.runtime.versions import versions, without_release
from apura.runtime.work import Finished, Plan, PreparedProfile, Work, begin
from apura.store import layout
from apura.store.clips import Clips
from apura.store.corrections import labels_of
from apura.store.identity import find_article_key, keys_of_url
from apura.store.records import Record
from apura.store.results import DEFAULT_OUT, Results
from apura.store.stories import Stories
from apura.telemetry.journal import Journal
from apura.telemetry.logs import log_result
from apura.telemetry.outbox import Outbox

if TYPE_CHECKING:
    from apura.runtime.escalation import Escalation

_log = logging.getLogger(__name__)


class Runtime:
    """Run articles under some profiles, and store the results.

    `consolidate` does it all for one article. A batch spreads the same steps over processes: `replay` here;
    `begin` and `advance` anywhere; `escalate` here, in any thread; `commit` here, for many at once.
    """

    def __init__(
        self,
        profiles: Sequence[Profile],
        out: StrPath = DEFAULT_OUT,
        config: ConfigLike = None,
        *,
        classifier: Classifier | None = None,
        offline: bool = False,
    ) -> None:
        self.config = load_config(config)
        if self.config.environment == "production":
            approvals.check(self.config)
        context = run_context(self.config).model_dump_json(by_alias=True, indent=2).encode()
        self.plan = self._plan(context, classifier, offline)
        self._shared_files = {self.plan.context_path: context}
        self.prepared_profiles = [self._prepare_profile(profile) for profile in _distinct(profiles)]
        with ExitStack() as opened:
            self.results = opened.enter_context(Results(out))
            catch_up(self.results)
            self.results.tidy()
            database = self.results.database
            self._stories, self._events = Stories(database), ArticleEvents(database)
            self._corrector = Corrector(self.results, offline=offline)
            self.clips = opened.enter_context(closing(Clips(database)))
            self._journal = Journal(database, approvals.config_hash(self.config))
            self._outbox = Outbox(database, self.config)
            if not offline:
                opened.callback(self._outbox.deliver)
            self._escalation: Escalation | None = None
            if self.plan.escalate != "never":
                from apura.runtime import escalation

                paid_replies.migrate(database)
                self._escalation = escalation.Escalation(self.config, database, offline)
                opened.callback(self._escalation.close)
            self._open = opened.pop_all()

    def _plan(self, context: bytes, classifier: Classifier | None, offline: bool) -> Plan:
        config = self.config
        escalate = config.escalate if config.models.runtime else "never"
        used = dict(versions())
        if escalate != "never":
            used["llm"] = f"{escalate} {sha256(context)[:16]}"
        named = config.ecp.classifier
        if theirs := classifier or (named and load_classifier(named)):
            used["classifier"] = check_classifier(theirs).version
        context_path = layout.context(sha256(context))
        return Plan(used, config.environment, context_path, escalate, classifier or named, offline)

    def _prepare_profile(self, profile: Profile) -> PreparedProfile:
        text = canonical(profile.model_dump())
        path = layout.profile(sha256(text))
        self._shared_files[path] = text
        return PreparedProfile(profile, path, digest([path, without_release(self.plan.versions)]))

    def close(self) -> None:
        """Send waiting traces, and close the gateway and the store."""
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def consolidate(self, article: Article) -> list[Result]:
        """Return the article's result under each profile, recording every state on the way."""
        work = begin(self.plan, article, self.prepared_profiles)
        fingerprints = [run.fingerprint for run in work.runs]
        results, missing = self.replay(work.article_hash)
        if results:
            self._restore_input(work)
        if missing:
            work.runs = [run for run in work.runs if run.prepared in missing]
            results += self._run(work)
        return sorted(results, key=lambda result: fingerprints.index(result.fingerprint or ""))

    def _run(self, work: Work) -> list[Result]:
        from apura.runtime.machine import step
        from apura.runtime.serialization import serialize_results

        while runs := work.open_runs:
            self.results.mark((run.fingerprint for run in runs), runs[0].state, work.created_at)
            step(work)
            self.escalate(work)
        return self.commit([serialize_results(work)])[0]

    def _restore_input(self, work: Work) -> None:
        path = layout.article(work.article_hash)
        if not all(map(self.results.files.exists, (path, *self._shared_files))):
            with self.results.writing():
                self.results.keep(self._shared_files)
                self.results.keep_input(work.article_hash, {path: work.packed_article})

    def replay(self, article_hash: str) -> tuple[list[Result], list[PreparedProfile]]:
        """Return the article's stored results, and the profiles that have none for it."""
        results, missing = [], []
        for prepared in self.prepared_profiles:
            record = self.results.find(prepared.fingerprint(article_hash))
            if record and self.results.replays(record.manifest):
                if record.manifest.entity != prepared.profile.name:
                    _warn_of_rename(prepared.profile.name, record.manifest.entity)
                revived = self._revive(record)
                if self.results.replays(revived.manifest):
                    results.append(self._result(revived, revived.manifest, None, self._claim(revived)))
                    continue
            missing.append(prepared)
        return results, missing

    def _revive(self, record: Record) -> Record:
        """A result that comes back from `history/` may have missed a correction, or an undo."""
        return self._corrector.settle(self.results.revive(record))

    def escalate(self, work: Work) -> None:
        """Ask the LLM for each decision that waits for it, unless the user has made that decision."""
        if not self._escalation or not work.waiting:
            return
        if not self._corrector.log.is_empty():
            skip_decided(work, self._users_labels(work))
        review(work, self._escalation)

    def _users_labels(self, work: Work) -> dict[str, UserLabels | None]:
        """Return each entity's labels for an article that is not stored yet, and so has no key or story."""
        from apura.language.sketch import sketch

        assert work.cleaned
        story = self._stories.likely_story(work.article_hash, sketch(work.cleaned.text, work.cleaned.title))
        keys = keys_of_url(self.results, work.cleaned.url or "") if work.article.url else []
        key = keys[0] if len(keys) == 1 else work.article_hash
        names = (run.prepared.profile.name for run in work.runs)
        return {name: labels_of(self._corrector.log.covering(name, key, story)) for name in names}

    def commit(
        self,
        articles: Sequence[Finished],
        also: Callable[[], None] | None = None,
        *,
        share_rejections: bool = False,
    ) -> list[list[Result]]:
        """Store finished articles in one durable commit, and return each one's results.

        What `also` writes to the database lands in the same commit. With `share_rejections`, an article's
        rejections have one manifest file between them.
        """
        with self.results.writing():
            self.results.keep(self._shared_files)
            saved = [self._save(article, share_rejections) for article in articles]
            manifests = [manifest for runs in saved for manifest, _ in runs]
            self._journal.add(manifests)
            if also:
                also()
            published = (each for each in manifests if each.markdown_path)
            new = {each.trace_id for each in published if self._claim(self.results.find(each.fingerprint))}
        if not self.plan.offline:
            self._outbox.deliver(seconds=0)
        return [
            [self._answer(run, is_stored, run.trace_id in new) for run, is_stored in runs] for runs in saved
        ]

    def _save(self, article: Finished, share_rejections: bool) -> list[tuple[Manifest, bool]]:
        """Return each run's manifest, and whether it was stored."""
        self.results.keep_input(article.article_hash, article.files)
        story_id = article.sketch and self._stories.assign(article.article_hash, article.sketch)
        first = article.outcomes[0].manifest.model_copy(update={"story_id": story_id or None})
        key = find_article_key(self.results, first, lost_parameter=article.url_lost_parameter)
        event_id = article.event_features and self._events.assign(first, article.event_features)
        runs = []
        for outcome in article.outcomes:
            ids = {"story_id": first.story_id, "event_id": event_id if outcome.markdown else None}
            manifest = outcome.manifest.model_copy(update=ids | {"article_key": key})
            manifest, markdown = self._corrector.revised(manifest, outcome.markdown)
            runs.append((manifest, markdown))
            self._outbox.add(manifest, outcome.spans, markdown, article.repairs)
        attempts = (attempt for manifest, _ in runs for attempt in manifest.attempts)
        paid_replies.keep_replies(self.results, article.article_hash, attempts)
        stored = self.results.save(runs, share_rejections=share_rejections)
        return [(manifest, is_stored) for (manifest, _), is_stored in zip(runs, stored, strict=True)]

    def _claim(self, record: Record | None) -> bool:
        return bool(
            record and record.current and record.packed_markdown and self.clips.claim(record.manifest)
        )

    def _answer(self, fresh: Manifest, is_stored: bool, is_new: bool) -> Result:
        # It is read again, because a later article of the same commit may have superseded it already.
        record = self.results.find(fresh.fingerprint)
        if record is None:
            message = "the result was pruned as it was stored; run the article again"
            return Result.failure(ApuraError(ErrorCode.STORAGE_FAILED, message, retryable=True))
        if is_stored:
            return self._result(record, fresh, fresh, is_new)
        record = self._revive(record)
        return self._result(record, record.manifest, fresh, is_new)

    def _result(self, record: Record, manifest: Manifest, fresh: Manifest | None, is_new: bool) -> Result:
        result = stored_result(self.results, record, manifest, fresh, is_new)
        log_result(result)
        return result


@cache
def _warn_of_rename(old: str, new: str) -> None:
    _log.warning(
        "%r was renamed %r; set that name in its profile, and run `apura ecp rename` again", old, new
    )


def name_clash(name: str) -> ApuraError:
    """Return the error for two different profiles of one name, whose results would supersede each other."""
    message = f"two different profiles have the name {name!r}; keep one, or rename the other"
    return ApuraError(ErrorCode.INVALID_ECP, message)


def _distinct(profiles: Sequence[Profile]) -> list[Profile]:
    by_name: dict[str, Profile] = {}
    for profile in profiles:
        if by_name.setdefault(profile.name, profile) != profile:
            raise name_clash(profile.name)
    return list(by_name.values())
