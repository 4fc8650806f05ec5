"""Nothing good is replaced by something worse, and nothing is paid for twice."""

import tomllib
from datetime import date
from pathlib import Path

import pytest

from apura.gateway.call import Call
from apura.ops.prune import prune
from apura.ops.verify import verify
from apura.runtime import coordinator
from apura.runtime.rebuild import rebuild
from apura.store.results import Results
from tests.runtime.workspace import PROFILE, Workspace, article, edited, teaser
from tests.support.provider import ProviderServer, Raw, agreeable

SERRA = tomllib.loads(PROFILE.read_text(encoding="utf-8"))
REWORDED = SERRA | {"description": "A company that mines iron ore"}


class Passing:
    version = "1"

    def classify(self, cleaned, profile):
        return "DIRECT_INHERENT"


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path / "out")


@pytest.fixture
def server():
    with ProviderServer() as server:
        yield server


@pytest.fixture
def run(space, server):
    model = server.model(max_attempts=1, breaker_failures=100)
    config = {"escalate": "always", "models": {"runtime_primary": model}, "budget": {"daily_usd": 1}}
    return lambda profile=SERRA, source=None: space.consolidate(source or article(), profile, config=config)


def prune_all(space):
    with Results(space.root) as results:
        prune(results, date(2999, 1, 1))


def test_a_teaser_never_supersedes_the_whole_article(space):
    whole = space.consolidate()
    for _ in ("run", "replayed"):
        cut = space.consolidate(teaser(), classifier=Passing())
        assert (cut.status, cut.current, cut.new) == ("published", False, False)
        assert Path(cut.markdown_path).relative_to(space.root).parts[0] == "history"
        assert space.current() == [whole.fingerprint]
    assert Path(whole.markdown_path).exists()
    assert verify(space.root).problems == []


def test_the_whole_article_supersedes_its_teaser_and_a_replay_does_not_undo_it(space):
    assert space.consolidate(teaser(), classifier=Passing()).current
    whole = space.consolidate()
    assert space.consolidate(teaser(), classifier=Passing()).replayed
    assert space.current() == [whole.fingerprint]


@pytest.mark.parametrize(
    ("paragraphs", "supersedes"),
    [
        (range(8), False),
        ((*range(7), 19), False),
        ((*range(13), 30), False),
        (range(18), False),
        ((*range(18), "On day 18, Serra shipped"), False),
        ((*range(19), "On day 19, Serra…"), False),
        (range(19), True),
        ((*range(17), "Correction: three false paragraphs were removed."), True),
        ((*range(19), "On day 19, Serra shipped more ore."), True),
        (range(20, 28), True),
        ((*range(13), 19), True),
    ],
)
def test_a_page_cut_short_with_no_notice_supersedes_nothing(space, paragraphs, supersedes):
    def version(numbers):
        line = "On day {}, Serra shipped more ore from its mine than planned."
        text = "\n".join(each if isinstance(each, str) else line.format(each) for each in numbers)
        return {
            "url": "https://news.example/1",
            "selected_extractor": "trafilatura",
            "trafilatura": {"text": text},
        }

    space.consolidate(version(range(20)), classifier=Passing())
    for _ in ("run", "replayed"):
        result = space.consolidate(version(paragraphs), classifier=Passing())
        assert (result.status, result.current) == ("published", supersedes)


@pytest.mark.parametrize(("title", "supersedes"), [("Before you go on", False), (None, True)])
def test_a_wall_taken_for_an_article_supersedes_nothing_but_a_retraction_does(space, title, supersedes):
    headline, url = "Ore shipments rise", "https://news.example/1"
    text = "The miner Serra shipped more iron ore from its mine than planned, Serra said. " * 6
    assert space.consolidate({"url": url, "title": headline, "text": text}).status == "published"
    later = space.consolidate({"url": url, "title": title or headline, "text": "This page is not available."})
    assert (later.status, later.current) == ("rejected", supersedes)


@pytest.mark.parametrize(("profile", "source"), [(REWORDED, article()), (SERRA, edited())])
def test_a_degraded_answer_waits_until_the_llm_is_back(space, server, run, profile, source):
    paid = run()
    server.script = lambda _: Raw(500)
    degraded = run(profile, source)
    assert ("gate" in degraded.degraded, degraded.current) == (True, False)
    assert space.current() == [paid.fingerprint]
    server.script = agreeable
    assert run(profile, source).degraded == []
    assert space.current() == [degraded.fingerprint]
    assert verify(space.root).problems == []


@pytest.mark.parametrize(
    "edit",
    [
        {"aliases": ["Qwyx Holdings", *reversed(SERRA["aliases"])]},
        {"related": [*SERRA["related"], {"name": "Qwyx Mining", "relation": "rival"}]},
        {"exclude": {"phrases": ["Qwyx"]}, "publish_mentions": True, "topics": SERRA["topics"][::-1]},
    ],
)
def test_a_name_that_the_article_does_not_hold_buys_nothing(server, run, edit):
    first = run()
    server.calls.clear()
    again = run(SERRA | edit)
    assert (server.calls, again.degraded, again.current, again.ecp) == ([], [], True, first.ecp)


def test_a_name_that_the_article_holds_is_asked_about(server, run):
    run()
    server.calls.clear()
    run(SERRA | {"aliases": [*SERRA["aliases"], "Minas Gerais"]})
    assert [call.prompt for call in server.calls] == ["gate", "enrichment"]


@pytest.mark.parametrize("decision", ["DIRECT_INHERENT", "NOT_RELATED"])
def test_a_prune_forgets_no_reply_of_a_current_article(space, server, run, decision):
    server.script = lambda call: agreeable(call) | ({"decision": decision} if call.prompt == "gate" else {})
    run()
    server.calls.clear()
    for _ in range(2):
        prune_all(space)
    assert (run().degraded, server.calls) == ([], [])
    run(REWORDED)
    assert "hygiene" not in [call.prompt for call in server.calls]


def test_a_lost_database_forgets_no_reply(space, server, run):
    run()
    server.calls.clear()
    (space.root / "state.sqlite").unlink()
    rebuild(space.root)
    again = run(SERRA | {"aliases": [*SERRA["aliases"], "Qwyx"]})
    assert (again.replayed, again.degraded, server.calls) == (False, [], [])


def test_an_upgrade_buys_nothing_again(space, server, run, monkeypatch):
    with monkeypatch.context() as older:  # As release 0.1.0, which stored a reply under the whole request.
        older.setattr(Call, "key", property(lambda call: call.hash, lambda *_: None), raising=False)
        older.setattr(coordinator, "versions", lambda: {"gate": "old"})
        run(SERRA | {"aliases": ["Qwyx"]})
    server.calls.clear()
    for aliases in (["Qwyx"], ["Zzyzx"]):
        again = run(SERRA | {"aliases": aliases})
        assert (again.replayed, again.degraded, server.calls) == (False, [], [])
