import json

import pytest

import apura
from tests.runtime.workspace import ARTICLE, PROFILE, Workspace, article, command

PAGE = {"selected_extractor": "page", "html": "<p>Serra</p>"}
EMPTY_WRAPPER = {"title": "[no-title]", "summary": '<body id="readabilityBody"><div> </div></body>'}


@pytest.mark.parametrize(
    ("text", "profile", "code", "hint"),
    [
        ('{"url": ', 'name = "S"', "invalid_json", "line 1"),
        ({"articles": [PAGE]}, 'name = "S"', "batch_wrapper", "apura batch"),
        ({"html": "<p>x</p>"}, 'name = "S"', "extractor_missing", "selected_extractor"),
        (PAGE | {"selected_extractor": "goose"}, 'name = "S"', "extractor_unknown", "goose"),
        (PAGE | {"selected_extractor": "trafilatura"}, 'name = "S"', "extractor_empty", "trafilatura"),
        (
            {"selected_extractor": "readability", "readability": EMPTY_WRAPPER},
            'name = "S"',
            "extractor_empty",
            "readability",
        ),
        (PAGE, 'name = "S"\naliases = 3', "invalid_ecp", "aliases"),
        (PAGE, 'name = "S"\necp_version = 2', "unknown_ecp_version", "2"),
        (PAGE | {"html": "<div>" * 1500 + "x"}, 'name = "S"', "limit_exceeded", "depth"),
    ],
)
def test_each_fault_has_its_code_and_loads_no_model(tmp_path, text, profile, code, hint):
    (tmp_path / "a.json").write_text(text if isinstance(text, str) else json.dumps(text))
    (tmp_path / "p.toml").write_text(profile)
    status, result, imports = command(
        "run", "a.json", "--ecp", "p.toml", cwd=tmp_path, python=["-Ximporttime"]
    )
    assert (status, result["status"], result["error"]["code"]) == (2, "failed", code)
    assert hint in result["error"]["message"]
    assert (result["fingerprint"] is None) == (result["manifest_path"] is None)
    assert "pydantic" in imports
    assert "onnxruntime" not in imports


@pytest.mark.parametrize(
    "bad", [None, 7, [], b"{}", "no/such/file", "a\0b", {"selected_extractor": ["page"]}]
)
def test_the_python_call_never_raises(tmp_path, bad):
    assert apura.consolidate(bad, PROFILE, out=tmp_path).error.code.exit_code == 2
    assert apura.consolidate(ARTICLE, bad, out=tmp_path).error.code == "invalid_ecp"


@pytest.mark.parametrize("arguments", [("run", ARTICLE), ("--ecp", PROFILE, "run", ARTICLE)])
def test_a_usage_error_answers_in_json(arguments):
    status, result, _ = command(*arguments)
    assert (status, result["error"]["code"]) == (2, "invalid_input")
    assert "--ecp" in result["error"]["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_give_the_same_result(tmp_path, encoding):
    space = Workspace(tmp_path / "out")
    for path in (ARTICLE, PROFILE):
        (tmp_path / path.name).write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    first = space.consolidate()
    assert (
        space.consolidate(tmp_path / ARTICLE.name, tmp_path / PROFILE.name).fingerprint == first.fingerprint
    )


def test_half_an_emoji_does_not_fail_the_article(tmp_path):
    page = article(html=article()["html"].replace("</p>", " \ud83d</p>"))
    assert Workspace(tmp_path).consolidate(page).status == "published"
