import pytest

from tools.no_regex import main, uses


@pytest.mark.parametrize(
    "source",
    [
        "import re",
        "import os, regex as r",
        "def f():\n from re import compile",
        "from fnmatch import translate",
        "from json.decoder import re",
        "importlib.import_module('re')",
        "__import__('re2')",
        "pytest.raises(ValueError, match='x')",
        "Field(pattern='a+')",
    ],
)
def test_every_way_in_is_found(source):
    assert list(uses(source))


def test_innocent_code_passes():
    assert not list(uses("import reprlib\nfrom .result import ready\nword = 're'"))


def test_the_exit_code_tells(tmp_path):
    (tmp_path / "a.py").write_text("import json")
    assert main([str(tmp_path)]) == 0
    (tmp_path / "b.py").write_text("import re")
    assert main([str(tmp_path)]) == 1
