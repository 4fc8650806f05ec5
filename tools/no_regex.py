"""Fail if any Python file under the given folders uses a regex engine, by import or through a library."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

ENGINES = {"re", "regex", "re2", "_sre", "sre_compile", "sre_parse", "pcre", "pcre2", "hyperscan", "fnmatch"}
LOADERS = {"__import__", "import_module"}
# unittest's and pytest's ways to assert with a pattern, and the tokenizers library's engine.
PATTERN_CALLS = {
    "assertRegex",
    "assertNotRegex",
    "assertRaisesRegex",
    "re_match_lines",
    "Regex",
    "from_regex",
}
PATTERN_KEYWORDS = {
    "match": {"raises", "warns"},
    "pattern": {"Field", "StringConstraints", "constr"},
}


def uses(source: str) -> Iterator[tuple[int, str]]:
    """The line and name of each use."""
    for node in ast.walk(ast.parse(source)):
        for name in _names(node):
            yield getattr(node, "lineno", 0), name


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names=aliases):
            return [alias.name for alias in aliases if _is_engine(alias.name)]
        case ast.ImportFrom(module=module, names=aliases):
            return [name for name in (module or "", *(alias.name for alias in aliases)) if _is_engine(name)]
        case ast.Call(
            func=ast.Name(id=called) | ast.Attribute(attr=called), args=arguments, keywords=keywords
        ):
            found = [called] if called in PATTERN_CALLS else []
            if called in LOADERS:
                found += [
                    each.value
                    for each in arguments
                    if isinstance(each, ast.Constant) and _is_engine(each.value)
                ]
            return found + [
                f"{called}({each.arg}=)"
                for each in keywords
                if called in PATTERN_KEYWORDS.get(each.arg or "", ())
            ]
    return []


def _is_engine(module: object) -> bool:
    return str(module).partition(".")[0] in ENGINES


def main(folders: list[str]) -> int:
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    faults = [
        f"{path}:{line}: {name}" for path in paths for line, name in uses(path.read_text(encoding="utf-8"))
    ]
    print(*faults, f"{len(faults)} uses of a regex engine in {len(paths)} files", sep="\n")
    return 1 if faults or not paths else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
