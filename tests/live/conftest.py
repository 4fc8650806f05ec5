import pytest

from tests.live.ollama import running_ollama


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """A real Ollama that serves SmolLM2. `ollama.model(provider)` is its `[models.…]` section."""
    with running_ollama(tmp_path_factory.mktemp("ollama")) as server:
        yield server
