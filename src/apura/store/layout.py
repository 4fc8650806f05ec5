"""Where each file lives in the output folder. Paths are relative, so that the folder can move."""

DATABASE = "state.sqlite"
PUBLISHED = "published"
HISTORY = "history"
DRAFTS = ".drafts"


def _sharded(folder: str, name: str, suffix: str) -> str:
    return f"{folder}/{name[:2]}/{name}{suffix}"


def markdown(fingerprint: str) -> str:
    return _sharded(PUBLISHED, fingerprint, ".md")


def manifest(fingerprint: str) -> str:
    return _sharded("manifests", fingerprint, ".json")


def article(content_hash: str) -> str:
    return _sharded("inputs", content_hash, ".json.gz")


def evidence(content_hash: str) -> str:
    return _sharded("evidence", content_hash, ".json.gz")


def profile(content_hash: str) -> str:
    return f"profiles/{content_hash}.json"


def context(content_hash: str) -> str:
    return f"contexts/{content_hash}/context.json"


def placed(path: str, in_history: bool) -> str:
    return f"{HISTORY}/{path}" if in_history else path


def content_hash(path: str) -> str:
    """The hash that names an input or evidence file."""
    return path.rpartition("/")[2].partition(".")[0]
