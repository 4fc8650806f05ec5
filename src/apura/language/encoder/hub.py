"""The encoder's published files, and their download."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from apura.contracts.errors import ApuraError, ErrorCode

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class HubFile:
    """Pinned by content and not by revision, since many mirrors serve only the main branch."""

    name: str
    size: int
    sha256: str

    def is_at(self, path: Path) -> bool:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


TOKENIZER = HubFile(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
CHECKPOINT = HubFile(
    "model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
)


def download(file: HubFile, folder: Path) -> Path:
    """The checked file in `folder`. An interrupted download goes on from where it stopped."""
    import httpx2

    path = folder / file.name
    path.touch()
    try:
        endpoint = httpx2.URL((os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/"))
        if path.stat().st_size < file.size:
            _receive(f"{endpoint}/{MODEL}/resolve/main/{file.name}", file, path)
    except httpx2.HTTPStatusError as error:
        raise _failure(file, f"{error.request.url.host} answered {error.response.status_code}") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _failure(file, str(error) or type(error).__name__) from error
    if not file.is_at(path):
        path.unlink()
        raise _failure(file, f"what {endpoint.host} sent does not have the pinned checksum")
    return path


def _receive(url: str, file: HubFile, path: Path) -> None:
    import httpx2
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    held = path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    with httpx2.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_PATIENCE_SECONDS
    ) as reply:
        reply.raise_for_status()
        resumed = reply.status_code == httpx2.codes.PARTIAL_CONTENT
        columns = (
            f"Fetching the encoder ({file.name})",
            BarColumn(),
            DownloadColumn(),
            TimeRemainingColumn(),
        )
        progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
        with path.open("ab" if resumed else "wb") as stream, progress:
            task = progress.add_task("", total=file.size)
            for chunk in reply.iter_bytes():
                stream.write(chunk)
                progress.update(task, completed=stream.tell())
                if stream.tell() > file.size:
                    break


def _failure(file: HubFile, cause: str) -> ApuraError:
    return ApuraError(
        ErrorCode.MODEL_UNAVAILABLE,
        f"cannot download the encoder's {file.name}: {cause}. Run `apura models fetch` to try again; "
        f"HF_ENDPOINT names a mirror, and APURA_ENCODER a folder with the files of {MODEL}",
        retryable=True,
    )
