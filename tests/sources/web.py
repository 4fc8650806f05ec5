"""A web site on loopback."""

import time
import zlib
from typing import NamedTuple

from tests.support.loopback import LoopbackHandler, LoopbackServer, Raw


class Hit(NamedTuple):
    path: str
    headers: dict
    status: int | None
    at: float


class Site(LoopbackServer):
    """`pages` maps a path to its text or bytes, to `(status, headers)`, or to a function of the handler."""

    def __init__(self, pages=None, *, etags=True):
        super().__init__(_Handler)
        self.pages = pages or {}
        self.etags = etags
        self.hits = []

    @property
    def paths(self):
        return [hit.path for hit in self.hits]


class _Handler(LoopbackHandler):
    def do_GET(self):  # noqa: N802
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
        self.reply(Raw(status, body, headers))
