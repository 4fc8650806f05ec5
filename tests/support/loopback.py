"""What the test servers share: a thread on a free port, and a quiet handler."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    status: int = 200
    body: dict | bytes = b""
    headers: dict = field(default_factory=dict)


class LoopbackServer(ThreadingHTTPServer):
    """It serves while it is entered."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        """Frees the handlers that hang on purpose."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class LoopbackHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # Clients here time out, and are killed, on purpose.
            super().handle()

    def log_message(self, *_):
        pass

    def reply(self, step):
        """Send a `Raw` response, or hand the connection to a function that misbehaves on it."""
        if callable(step):
            self.close_connection = True
            step(self)
            return
        payload = step.body if isinstance(step.body, bytes) else json.dumps(step.body).encode()
        self.send_response(step.status)
        for name, value in {"Content-Length": len(payload), **step.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)
