"""From staging to production with the real Promptfoo, typed as docs/production.md shows it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import apura
from tests.evals.oracle import cases, oracle, spoiling
from tests.live.isolation import isolated
from tests.runtime.workspace import PROFILE, article
from tests.support.provider import ProviderServer, Raw

pytestmark = pytest.mark.live

PROMPTFOO = Path(__file__).parents[2] / ".cache" / "promptfoo" / "node_modules" / ".bin" / "promptfoo"


class Operator:
    def __init__(self, folder, model):
        assert PROMPTFOO.exists(), "run tests/live/install-promptfoo.sh first, as `make test-live` does"
        self.folder = folder
        self.variables = {"APURA_PROMPTFOO": str(PROMPTFOO)}
        self.settings = {"escalate": "always", "models": {"runtime_primary": model}}
        self.configure(budget={"daily_usd": 1})

    def configure(self, **changes):
        self.settings |= changes
        (self.folder / "apura.toml").write_text(json.dumps(self.settings))

    def types(self, *arguments):
        line = [sys.executable, "-m", "apura", *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.folder, env=os.environ | self.variables, capture_output=True, text=True
        )
        print("$ apura", *arguments, f"\n{(done.stdout + done.stderr)[-1500:]}")
        return done.returncode, done.stdout + done.stderr

    def write_articles(self, name, numbers):
        """Each has a headline of its own, so no stored reply answers for it."""
        (self.folder / name).mkdir()
        for n in numbers:
            page = article()["html"].replace("reabre", f"reabre pela {n}ª vez")
            copy = article(html=page, url=f"https://news.example/{n}")
            (self.folder / name / f"{n}.json").write_text(json.dumps(copy))

    def write_one_case_a_task(self):
        firsts = {case.task: case for case in reversed(cases())}.values()
        (self.folder / "few.jsonl").write_text("\n".join(case.model_dump_json() for case in firsts))

    def change_a_prompt(self):
        """In a copy of the package, which the commands then run."""
        copy = shutil.copytree(Path(apura.__file__).parent, self.folder / "patched" / "apura")
        with (copy / "prompts" / "runtime" / "gate-v1.md").open("a") as prompt:
            prompt.write("When in doubt, answer TANGENTIAL.\n")
        self.variables["PYTHONPATH"] = str(copy.parent)

    @property
    def certificates(self):
        return sorted(path.name.partition("-")[0] for path in self.folder.glob("approvals/*-*.json"))


@isolated
def test_stage_certify_approve_run_change_a_prompt_and_be_refused(tmp_path):
    with ProviderServer(oracle) as server:
        operator = Operator(tmp_path, server.model())
        operator.write_articles("sample", range(100))
        operator.write_articles("news", [100])
        run = ("run", "news/100.json", "--ecp", PROFILE, "--out", "live")

        operator.configure(environment="production")
        code, said = operator.types(*run)
        assert (code, "apura eval certify" in said, "apura slo approve" in said) == (2, True, True)

        operator.configure(environment="staging")
        assert operator.types("batch", "sample", "--ecp", PROFILE, "--rate", "100/second")[0] == 0
        assert operator.types("slo")[1].startswith("100 runs of 100 articles; 100 published")
        assert operator.types("eval", "certify")[0] == 0
        assert operator.certificates == ["distill", "runtime"]
        assert operator.types("slo", "approve")[0] == 0

        operator.configure(environment="production", budget={"daily_usd": 50})
        code, said = operator.types(*run)
        assert (code, json.loads(said)["status"]) == (0, "published")
        assert "in 1 runs" in operator.types("slo", "check", "--out", "live")[1]

        operator.change_a_prompt()
        server.calls.clear()
        code, said = operator.types(*run)
        assert (code, server.calls) == (2, [])
        assert "the prompts have changed" in said
        assert "apura eval certify" in said


@isolated
def test_one_wrong_answer_ends_a_certificate_and_an_outage_does_not(tmp_path):
    with ProviderServer(oracle) as server:
        operator = Operator(tmp_path, server.model(max_attempts=1))
        operator.write_one_case_a_task()
        operator.variables["PROMPTFOO_PASS_RATE_THRESHOLD"] = "0"
        certify = ("eval", "certify", "--suite", "runtime", "--cases", "few.jsonl")
        assert (operator.types(*certify)[0], operator.certificates) == (0, ["runtime"])
        server.script = lambda call: Raw(503)
        assert (operator.types(*certify)[0], operator.certificates) == (1, ["runtime"])
        server.script = spoiling("gate-pt-direct", decision="TANGENTIAL")
        code, said = operator.types(*certify)
        assert (code, operator.certificates) == (1, [])
        assert "gate-pt-direct (gate): right labels" in said


@isolated
def test_smollm2_is_not_certified(tmp_path, ollama):
    operator = Operator(tmp_path, ollama.model())
    operator.write_one_case_a_task()
    code, _ = operator.types("eval", "certify", "--suite", "runtime", "--cases", "few.jsonl")
    assert (code, operator.certificates) == (1, [])
    [results] = tmp_path.glob("apura-out/evals/*/*/results.json")
    stats = json.loads(results.read_bytes())["results"]["stats"]
    assert stats["errors"] == 0, "it must fail for its answers, and not for being out of reach"
    assert stats["failures"] > 0
