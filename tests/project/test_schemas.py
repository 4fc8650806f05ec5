import gzip
import json
import tomllib
from pathlib import Path

import jsonschema

from tests.runtime.workspace import PROFILE, Workspace, article
from tools.schemas import FOLDER, schemas


def test_the_published_schemas_are_those_of_the_contracts():
    published = {path: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    assert published == schemas(), "run `make schemas`"


def test_real_files_meet_their_schemas(tmp_path):
    result = Workspace(tmp_path).consolidate()
    manifest = json.loads(Path(result.manifest_path).read_bytes())
    files = {
        "article": article(),
        "ecp": tomllib.loads(PROFILE.read_text(encoding="utf-8")),
        "result": json.loads(result.model_dump_json()),
        "manifest": manifest,
        "evidence": json.loads(gzip.decompress((tmp_path / manifest["evidence_path"]).read_bytes())),
        "context": json.loads(Path(result.context_path).read_bytes()),
    }
    for name, value in files.items():
        validator = jsonschema.Draft202012Validator(json.loads((FOLDER / f"{name}.schema.json").read_bytes()))
        validator.validate(value)
        assert not validator.is_valid({})
