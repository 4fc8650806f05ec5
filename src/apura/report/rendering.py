"""HTML from the templates, in the reader's language. Every value is escaped."""

import base64
import hashlib
import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

_HERE = Path(__file__).parent


class _Words(dict[str, str]):
    def __missing__(self, key: str) -> str:
        """A label from another version of Apura shows as it is."""
        return key


@cache
def _environment(lang: str) -> Environment:
    words = _Words(tomllib.loads((_HERE / "words" / f"{lang}.toml").read_text(encoding="utf-8")))
    style, script = (
        (_HERE / "templates" / name).read_text(encoding="utf-8") for name in ("report.css", "report.js")
    )

    def day(value: date | str, unit: str = "day") -> str:
        value = date.fromisoformat(value[:10]) if isinstance(value, str) else value
        month = words["months"].split()[value.month - 1]
        return words[f"format_{unit}"].format(day=value.day, month=month, year=value.year)

    def number(value: float, digits: int = 0) -> str:
        return f"{value:,.{digits}f}".translate(str.maketrans(",.", words["separators"]))

    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"day": day, "number": number, "word": words.__getitem__}
    environment.tests["web"] = lambda url: (url or "").lower().startswith(("http://", "https://"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals |= {"style": Markup(style), "script": Markup(script), "script_hash": script_hash}
    return environment


def render(template: str, lang: str, **values: object) -> str:
    return _environment(lang).get_template(template).render(**values)
