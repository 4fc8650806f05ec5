from pathlib import Path

import pytest

from apura.ops.verify import verify
from tests.runtime.workspace import Workspace, command, edited


@pytest.fixture
def space(tmp_path):
    space = Workspace(tmp_path)
    space.consolidate(edited())
    space.consolidate()
    return space


def test_it_says_what_would_go_and_removes_nothing_unasked(space):
    before = space.files()
    code, report, said = command("prune", "--before", "2999-01-01", "--out", space.root, stdin=b"")
    assert (code, report["removed"], report["inputs"]["files"], report["history"]["files"]) == (
        0,
        False,
        2,
        3,
    )
    assert "--yes" in said
    assert space.files() == before


def test_newer_results_stay(space):
    before = space.files()
    command("prune", "--before", "2001-01-01", "--out", space.root, "--yes")
    assert space.files() == before


def test_current_results_outlive_their_inputs(space):
    command("prune", "--before", "2999-01-01", "--out", space.root, "--yes")
    folders = [path.split("/")[0] for path in space.files()]
    assert folders == ["contexts", "evidence", "manifests", "profiles", "published"]
    report = verify(space.root)
    assert (report.checked, report.without_input, report.problems) == (1, 1, [])
    again = space.consolidate()
    assert again.replayed
    assert Path(again.markdown_path).exists()


def test_an_ambiguous_date_is_refused(space):
    code, result, _ = command("prune", "--before", "01/02/2027", "--out", space.root, "--yes")
    assert (code, result["error"]["code"]) == (2, "invalid_input")
