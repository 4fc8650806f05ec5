"""The examples in the docs run. One that needs a server, key or other program is `console` or `py`."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from apura.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def fences(page, *kinds):
    return [
        (token.info, token.content) for token in tokens(page) if token.type == "fence" and token.info in kinds
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if fences(page, *RUNNERS)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, code in fences(page, *RUNNERS):
        done = subprocess.run(
            [*RUNNERS[kind], code],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@each_page
def test_links_lead_somewhere_and_settings_parse(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [str(each.attrs.get("href") or each.attrs.get("src") or "") for each in inline]
    assert [
        each for each in targets if ":" not in each and not (page.parent / each.partition("#")[0]).exists()
    ] == []
    assert all(tomllib.loads(code) for _, code in fences(page, "toml"))


def test_every_command_and_page_can_be_found():
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in main.list_commands(None) if f"apura {name}" not in manual] == []
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
