import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import LocalCluster

import apura
from tests.batch.jobs import VOLTARA, markdown_in, write_lines
from tests.support.provider import ProviderServer

COUNT = 12


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler, and two worker processes that run in a folder of their own."""
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        local = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet)
        )
        line = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            local.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        line += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        (elsewhere := tmp_path / "elsewhere").mkdir()
        workers = [
            stack.enter_context(subprocess.Popen(line, cwd=elsewhere, stderr=subprocess.DEVNULL))
            for _ in "ab"
        ]
        for worker in workers:
            stack.callback(worker.kill)
        local.wait_for_workers(2, timeout=120)
        yield local.scheduler_address, workers


def test_a_cluster_that_loses_a_worker_gives_the_same_markdown_and_pays_once(tmp_path, cluster):
    address, workers = cluster
    source = write_lines(tmp_path / "in.jsonl", COUNT, lambda _: "Voltara")
    with ProviderServer() as server:
        config = {
            "escalate": "always",
            "models": {"runtime_primary": server.model()},
            "budget": {"daily_usd": 1},
        }
        results = []
        for result in apura.consolidate_many(
            source, VOLTARA, tmp_path / "dask", config, scheduler=address, rate="4/second"
        ):
            results.append(result)
            if len(results) == COUNT // 3:
                workers[0].kill()
        paid = [(call.prompt, call.data) for call in server.calls]
        list(apura.consolidate_many(source, VOLTARA, tmp_path / "local", config, workers=1))

    assert [(each.status, each.degraded) for each in results] == [("published", [])] * COUNT
    assert len(paid) == len(set(paid)) == 3 * COUNT
    assert markdown_in(tmp_path / "dask") == markdown_in(tmp_path / "local")
    assert not list((tmp_path / "elsewhere").iterdir())
