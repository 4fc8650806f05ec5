"""A web site on loopback."""

import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Hit(NamedTuple):
    path: str
    headers: dict
    status: int | None
    at: float


class Site(ThreadingHTTPServer):
    """`pages` maps a path to its text or bytes, to `(status, headers)`, or to a function of the handler."""

    daemon_threads = True

    def __init__(self, pages=None, *, etags=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = pages or {}
        self.etags = etags
        self.hits = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        found = self.server.pages.get(self.path, (404, {}))
        if callable(found):
            found = found(self)
        if found is None:
            self.close_connection = True
        elif isinstance(found, tuple):
            self.answer(*found)
        else:
            body = found.encode() if isinstance(found, str) else found
            headers = {"ETag": f'"{zlib.crc32(body)}"'} if self.server.etags else {}
            unchanged = headers and self.headers["If-None-Match"] == headers["ETag"]
            self.answer(304, headers) if unchanged else self.answer(200, headers, body)

    def answer(self, status, headers, body=b""):
        self.server.hits.append(Hit(self.path, dict(self.headers), status, time.monotonic()))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
