import shutil
from unicodedata import normalize

import pytest

from apura.language import identify


@pytest.mark.parametrize("folder", ["instalação", "安装", "latin-1-\udce7"])
def test_the_model_loads_from_a_folder_of_any_name(tmp_path, monkeypatch, folder):
    try:
        (tmp_path / folder).mkdir()
    except (OSError, UnicodeError):
        pytest.skip("this file system takes no such name")
    shutil.copy(identify.MODEL, tmp_path / folder)
    monkeypatch.setattr(identify, "MODEL", tmp_path / folder / identify.MODEL.name)
    identify._model.cache_clear()
    assert identify.identify("A empresa anunciou que vai reabrir a mina no próximo ano.")[0] == "pt"


def test_accents_that_are_separate_characters_change_nothing():
    text = "A mineradora Itacolomi reabriu a mina de ferro após a vistoria."
    assert identify.identify(normalize("NFD", text)) == identify.identify(text)
    assert identify.language_of(normalize("NFD", text)) == "pt"
