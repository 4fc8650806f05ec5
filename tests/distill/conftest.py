import pytest

from tests.distill.workspace import Workspace, sensible
from tests.support.provider import ProviderServer


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def server():
    with ProviderServer(sensible) as running:
        yield running
