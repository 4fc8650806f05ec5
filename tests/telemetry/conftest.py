import pytest

from tests.support.langfuse import LangfuseServer


@pytest.fixture
def langfuse(monkeypatch):
    with LangfuseServer() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server
