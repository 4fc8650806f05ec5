import gzip
import json
from pathlib import Path

import pytest
import yaml

import apura
from tests.runtime.workspace import ARTICLE, PROFILE, STRANGER, WALL, Workspace, article, command, edited


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path / "out")


def manifest_of(result):
    return json.loads(Path(result.manifest_path).read_bytes())


def test_an_article_about_the_entity_is_published_with_its_evidence(space):
    result = space.consolidate()
    assert (result.status, result.ecp.decision, result.cost_usd) == ("published", "DIRECT_INHERENT", 0)
    _, head, body = Path(result.markdown_path).read_text(encoding="utf-8").split("---\n", 2)
    front = yaml.safe_load(head)
    assert front["fingerprint"] == Path(result.markdown_path).stem == result.fingerprint
    assert (front["entity"], front["language"], front["url"]) == ("Serra", "pt", article()["url"])
    assert all(front[key] for key in ("title", "authors", "date", "sentiment", "tags"))
    assert body.endswith(apura.clean(ARTICLE).markdown)

    manifest = manifest_of(result)
    assert manifest["states"] == ["received", "cleaned", "gated", "enriched", "published"]
    assert {"hygiene", "gate", "enrichment", "total"} <= manifest["timings_ms"].keys()
    blocks = json.loads(gzip.decompress((space.root / manifest["evidence_path"]).read_bytes()))["blocks"]
    assert manifest["kept_blocks"] == {"page": [block["id"] for block in blocks if block["kept"]]}
    assert any(not block["kept"] for block in blocks)
    assert space.query("SELECT * FROM unfinished") == []


def test_rejections_leave_a_manifest_and_no_markdown(space):
    unrelated = space.consolidate(profile=STRANGER)
    wall = space.consolidate(apura.prepare(WALL))
    assert (unrelated.status, unrelated.reason, unrelated.ecp.decision) == ("rejected", "ecp", "NOT_RELATED")
    assert (wall.status, wall.reason, wall.ecp) == ("rejected", "not_article", None)
    assert manifest_of(unrelated)["state"] == manifest_of(wall)["state"] == "rejected"
    assert not [path for path in space.files() if path.endswith(".md")]


def test_profiles_share_one_input_and_one_evidence_file(space):
    space.consolidate()
    space.consolidate(profile=STRANGER)
    assert [path.split("/")[0] for path in space.files() if path.endswith(".gz")] == ["evidence", "inputs"]


def test_a_rerun_loads_no_model_and_restores_what_is_missing(space):
    first = space.consolidate()
    before = {path: (space.root / path).read_bytes() for path in space.files()}
    for path in before:
        if not path.startswith("evidence"):
            (space.root / path).unlink()
    code, again, imports = command(
        "run", ARTICLE, "--ecp", PROFILE, "--out", space.root, python=["-Ximporttime"]
    )
    assert (code, again["replayed"], again["trace_id"]) == (0, True, first.trace_id)
    assert "apsw" in imports
    assert "onnxruntime" not in imports
    assert {path: (space.root / path).read_bytes() for path in space.files()} == before


def test_lost_evidence_is_made_again(space):
    first = space.consolidate()
    evidence = space.root / manifest_of(first)["evidence_path"]
    evidence.unlink()
    assert space.consolidate().fingerprint == first.fingerprint
    assert evidence.exists()


def test_the_fingerprint_ignores_key_order_and_the_day_of_extraction(space):
    text = apura.clean(ARTICLE).text
    one = {"selected_extractor": "trafilatura", "trafilatura": {"text": text, "filedate": "2027-01-01"}}
    two = {"trafilatura": json.dumps({"filedate": "2027-02-02", "text": text}), "crawl": 7}
    first = space.consolidate(one)
    again = space.consolidate(two | {"selected_extractor": "trafilatura"})
    assert (first.status, again.replayed, again.fingerprint) == ("published", True, first.fingerprint)


def test_an_edit_supersedes_and_a_revert_brings_the_first_back(space):
    first = space.consolidate()
    second = space.consolidate(edited())
    assert space.current() == [second.fingerprint]
    assert not Path(first.markdown_path).exists()
    assert len([path for path in space.files() if path.startswith("history/")]) == 2

    assert space.consolidate().markdown_path == first.markdown_path
    assert space.current() == [first.fingerprint]
    history = [Path(path).stem for path in space.files() if path.startswith("history/")]
    assert history == [second.fingerprint] * 2


def test_a_tuned_profile_supersedes_only_its_own_name(space):
    other = space.consolidate(profile=STRANGER)
    space.consolidate()
    tuned = space.consolidate(profile={"name": "Serra", "aliases": ["Mineradora Serra"]})
    assert space.current() == [other.fingerprint, tuned.fingerprint]


def test_neither_a_wall_nor_a_failure_supersedes(space):
    first = space.consolidate()
    assert space.consolidate(article(html=WALL)).reason == "not_article"
    assert space.consolidate(article(html="<div>" * 2000)).error.code == "limit_exceeded"
    assert space.current() == [first.fingerprint]
    assert Path(first.markdown_path).exists()


class Theirs:
    def __init__(self, version, answer):
        self.version, self.answer = version, answer

    def classify(self, cleaned, profile):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def test_a_classifier_decides_and_its_version_enters_the_fingerprint(space):
    one = space.consolidate(classifier=Theirs("1", "TANGENTIAL"))
    two = space.consolidate(classifier=Theirs("2", "CONTEXTUAL_INHERENT"))
    assert (one.status, two.status, two.versions["classifier"]) == ("rejected", "published", "2")
    assert one.fingerprint != two.fingerprint


def test_a_classifier_can_be_named_in_the_configuration(tmp_path):
    (tmp_path / "ours.py").write_text("class C:\n version='7'\n def classify(s, c, p): return 'TANGENTIAL'")
    (tmp_path / "apura.toml").write_text('[ecp]\nclassifier = "ours:C"')
    _, result, _ = command("run", ARTICLE, "--ecp", PROFILE, cwd=tmp_path)
    assert (result["ecp"]["decision"], result["versions"]["classifier"]) == ("TANGENTIAL", "7")


def test_a_retryable_failure_is_tried_again_and_replaced(space):
    failed = space.consolidate(classifier=Theirs("1", TimeoutError("slow")))
    assert (failed.error.code, failed.error.retryable) == ("classifier_failed", True)
    assert manifest_of(failed)["states"] == ["received", "cleaned", "failed"]
    again = space.consolidate(classifier=Theirs("1", "DIRECT_INHERENT"))
    assert (again.status, again.replayed, again.fingerprint) == ("published", False, failed.fingerprint)
    assert space.query("SELECT state FROM results") == [("published",)]


def test_the_article_can_come_on_standard_input(space):
    code, result, _ = command("run", "-", "--ecp", PROFILE, "--out", space.root, stdin=ARTICLE.read_bytes())
    assert (code, result["status"]) == (0, "published")
