"""Starts the Ollama that install-ollama.sh installed, on a free loopback port and with no cloud."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).parents[2] / ".cache" / "ollama"
PROGRAM = HOME / "env" / "bin" / "ollama"
MODEL = "smol"
CONTEXT_TOKENS = 2048


@dataclass
class Ollama:
    url: str

    def model(self, provider="ollama", **settings):
        return {
            "provider": provider,
            "model": MODEL,
            "base_url": self.url if provider == "ollama" else f"{self.url}/v1",
            "local": True,
            "context_tokens": CONTEXT_TOKENS,
            "timeout_seconds": 300,
            "concurrency": 1,
            **settings,
        }


@contextmanager
def running_ollama(folder):
    assert PROGRAM.exists(), "run tests/live/install-ollama.sh first, as `make test-live` does"
    with socket.create_server(("127.0.0.1", 0)) as finder:
        port = finder.getsockname()[1]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_MODELS": str(HOME / "models"),
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS),
    }
    with (folder / "serve.log").open("wb") as log:
        server = subprocess.Popen(
            [PROGRAM, "serve"], env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        _wait_for(port, server, folder / "serve.log")
        _import_model(folder, environment)
        yield Ollama(f"http://127.0.0.1:{port}")
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)  # The group holds the model's runner too.
        server.wait()


def _wait_for(port, server, log):
    deadline = time.monotonic() + 120
    while True:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except OSError:
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)


def _import_model(folder, environment):
    if subprocess.run([PROGRAM, "show", MODEL], env=environment, capture_output=True).returncode:
        # One thread: several spin against each other when the cores are shared.
        (folder / "Modelfile").write_text(f"FROM {HOME / 'weights'}\nPARAMETER num_thread 1\n")
        create = [PROGRAM, "create", MODEL, "-f", folder / "Modelfile"]
        subprocess.run(create, env=environment, check=True, capture_output=True)
