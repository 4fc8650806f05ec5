"""What telemetry adds to a run whatever Langfuse does, and how the outbox and `apura slo` scale."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from apura.contracts.config import load_config
from apura.ops.slo.measure import report
from apura.store.results import Results
from apura.telemetry.backlog import depth
from apura.telemetry.delivery import deliver
from apura.telemetry.destination import destination
from apura.telemetry.journal import Journal, entries
from apura.telemetry.outbox import Outbox
from tests.support.langfuse import LangfuseServer
from tests.support.manifests import attempt, manifest
from tests.support.provider import Raw, drip, hang, reset

STAGES = dict.fromkeys(("hygiene", "gate", "enrichment", "publish"), (1, 2))
SERVERS = {"healthy": None, "503": Raw(503), "reset": reset, "hangs": hang, "drips": drip}
# In a new process, so that loading protobuf and the HTTP client is counted.
ONE_RUN = """
import sys, time
from apura.contracts.config import load_config
from apura.store.results import Results
from apura.telemetry.outbox import Outbox
from tests.support.manifests import manifest

database, config, run = Results(sys.argv[1]).database, load_config({}), manifest()
started = time.perf_counter()
outbox = Outbox(database, config)
outbox.add(run, {"hygiene": (1, 2)}, None)
outbox.deliver(0)
outbox.deliver()
print(time.perf_counter() - started)
"""


def added_seconds() -> float:
    with tempfile.TemporaryDirectory() as out:
        return float(subprocess.run([sys.executable, "-c", ONE_RUN, out], capture_output=True).stdout)


def outbox_costs(count: int) -> None:
    with tempfile.TemporaryDirectory() as out, Results(out) as results:
        outbox = Outbox(results.database, load_config({}))
        runs = [manifest(attempts=[attempt()]) for _ in range(count)]
        started = time.process_time()
        with results.database.immediate():
            for run in runs:
                outbox.add(run, STAGES, None)
        queued, size = time.process_time(), depth(results.database).bytes
        sent = deliver(results.database.path, destination(), 600).traces
        each = [1000 * seconds / count for seconds in (queued - started, time.process_time() - queued)]
        print(
            f"{sent} traces: {each[0]:.2f} ms to queue, {each[1]:.1f} ms to flush, {size // count} bytes each"
        )


def report_cost(count: int) -> None:
    with tempfile.TemporaryDirectory() as out, Results(out) as results:
        journal, run = Journal(results.database, ""), manifest(timings_ms=dict.fromkeys(STAGES, 1.0))
        journal.add([run.model_copy(update={"article_hash": str(n)}) for n in range(count)])
        started = time.process_time()
        runs = report(results, entries(results.database)).runs
        print(f"apura slo on {runs} runs: {time.process_time() - started:.2f} s of CPU")


def main() -> None:
    with LangfuseServer() as server:
        os.environ.update(server.variables)
        for name, step in SERVERS.items():
            server.script = lambda _, step=step: step
            seconds = [added_seconds() for _ in range(5)]
            print(f"{name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s added")
        server.script = lambda _: None
        for count in (100, 1000):
            outbox_costs(count)
    for count in (10_000, 100_000):
        report_cost(count)


if __name__ == "__main__":
    main()
