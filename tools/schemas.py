"""Write the JSON Schemas in schemas/ from the contracts. A test fails when they are out of date."""

import json
from pathlib import Path

from apura.contracts.approvals import Certificate, Limits
from apura.contracts.article import Article
from apura.contracts.context import Context
from apura.contracts.distill import Learning, Signal
from apura.contracts.ecp import Profile
from apura.contracts.manifest import BlockEvidence, Manifest
from apura.contracts.result import Result

FOLDER = Path(__file__).parent.parent / "schemas"
READ = {"article": Article, "ecp": Profile}
WRITTEN = {
    "result": Result,
    "manifest": Manifest,
    "evidence": BlockEvidence,
    "context": Context,
    "signal": Signal,
    "learning": Learning,
    "limits": Limits,
    "certificate": Certificate,
}


def schemas() -> dict[Path, str]:
    made = {name: each.model_json_schema(mode="validation") for name, each in READ.items()}
    made |= {name: each.model_json_schema(mode="serialization") for name, each in WRITTEN.items()}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        FOLDER / f"{name}.schema.json": json.dumps(dialect | each, indent=2) + "\n"
        for name, each in made.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in schemas().items():
        path.write_text(text, encoding="utf-8", newline="\n")
