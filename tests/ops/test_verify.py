import json
from pathlib import Path
from unicodedata import normalize

import pytest

from apura.batch import parallel
from apura.contracts.article import load_article
from apura.hygiene.clean import clean
from apura.hygiene.cleaned import Cleaned
from apura.ops.verify import verify
from apura.runtime import machine
from tests.runtime.workspace import Workspace, article, command, edited


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)


def messages(space):
    return " ".join(problem.message for problem in verify(space.root).problems)


def test_current_and_superseded_files_pass(space):
    space.consolidate()
    space.consolidate(edited())
    code, report, _ = command("verify", "--out", space.root, "--offline")
    assert (code, report["checked"], report["problems"]) == (0, 2, [])


def test_one_changed_word_is_caught_and_shown(space):
    path = Path(space.consolidate().markdown_path)
    before, _, after = path.read_text(encoding="utf-8").rpartition(" de ")
    path.write_text(f"{before} sem {after}", encoding="utf-8")
    code, report, _ = command("verify", space.root)
    assert (code, report["problems"][0]["path"]) == (1, str(path))
    assert " sem " in report["problems"][0]["message"]


@pytest.mark.parametrize(
    "save",
    [lambda text: text.replace("\n", "\r\n"), lambda text: normalize("NFD", text), "\N{BOM}{}".format],
)
def test_a_file_that_an_editor_saved_again_fails_with_its_cause(space, save):
    path = Path(space.consolidate().markdown_path)
    text = path.read_text(encoding="utf-8")
    path.write_bytes(save(text).encode())
    assert "has the published words" in messages(space)
    path.write_bytes(save(" sem ".join(text.rsplit(" de ", 1))).encode())
    assert "the file reads" in messages(space)
    assert "reads ''" not in messages(space)
    path.unlink()
    space.consolidate()
    assert not messages(space)


def test_changed_front_matter_is_caught(space):
    path = Path(space.consolidate().markdown_path)
    path.write_bytes(path.read_bytes().replace(b"DIRECT", b"CONTEXTUAL"))
    assert "hash differs" in messages(space)


@pytest.mark.parametrize("member", ["markdown_path", "evidence_path", "input_path"])
def test_a_damaged_or_missing_file_is_caught(space, member):
    manifest = json.loads(Path(space.consolidate().manifest_path).read_bytes())
    path = space.root / manifest[member]
    path.write_bytes(path.read_bytes()[:-30])
    assert messages(space)
    path.unlink()
    assert "is missing" in messages(space)


def test_a_file_that_was_never_published_is_caught(space):
    Path(space.consolidate().markdown_path).with_name("planted.md").write_text("x")
    assert "no result accounts" in messages(space)


def test_text_that_hygiene_invented_is_caught(space, monkeypatch):
    cleaned = Cleaned.from_text("A Mineradora Serra faliu, disse a Mineradora Serra.", "Mineradora Serra")
    monkeypatch.setattr(machine, "clean", lambda _: cleaned)
    assert space.consolidate().status == "published"
    assert "not in the stored page" in messages(space)


@pytest.mark.parametrize(
    ("old", "new"), [("ilegal", "legal"), ("-1,5%", "15%"), ("-1,5%", "1,5%"), ("não ", ""), ("é i", "éi")]
)
def test_a_fault_in_cleaning_is_caught_though_the_evidence_and_hashes_agree(space, monkeypatch, old, new):
    sentence = "A Mineradora Serra diz que a obra não é ilegal, e que a produção variou -1,5% no trimestre."
    source = article()
    source["html"] = source["html"].replace("</p>", f"</p><p>{sentence}</p>", 3)
    faulty = load_article(source | {"html": source["html"].replace(sentence, sentence.replace(old, new))})
    monkeypatch.setattr(machine, "clean", lambda _: clean(faulty))
    assert space.consolidate(source).status == "published"
    assert "is not in the stored page" in messages(space)


def test_a_space_lost_in_the_markdown_is_caught(space):
    path = Path(space.consolidate().markdown_path)
    before, _, after = path.read_text(encoding="utf-8").rpartition(" de ")
    path.write_text(f"{before} de{after}", encoding="utf-8")
    assert "where the evidence has" in messages(space)


@pytest.mark.parametrize("folder", ["evidence", "inputs"])
def test_a_damaged_file_is_named_with_a_remedy_that_works(space, folder):
    space.consolidate()
    [path] = (space.root / folder).rglob("*.gz")
    path.write_bytes(path.read_bytes()[:100])
    assert path.name in messages(space)
    assert "delete it" in messages(space)
    path.unlink()
    space.consolidate()
    assert not messages(space)


def test_several_processes_check_every_file(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    monkeypatch.setattr(parallel, "_GROUP", 2)
    monkeypatch.setattr(parallel, "_JOBS_PER_PROCESS", 2)
    space = Workspace(tmp_path)
    *_, last = [space.consolidate(article() | {"url": f"https://news.example/{n}"}) for n in range(5)]
    Path(last.markdown_path).write_text("Something else.")
    report = verify(tmp_path)
    assert (report.checked, [each.path for each in report.problems]) == (5, [last.markdown_path])
