"""Runs a test in a network namespace that has only loopback, so that no program in it can call out."""

import inspect
import os
import subprocess
import sys
from functools import wraps

import pytest

_INSIDE = "APURA_TEST_ISOLATED"


def isolated(test):
    if os.environ.get(_INSIDE):
        return test

    @wraps(test)
    def again_inside():
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        if sys.platform != "linux" or subprocess.run([*unshare, "true"]).returncode:
            pytest.skip("needs Linux, with `unshare --net` allowed and `ip` installed")
        node = f"{inspect.getfile(test)}::{test.__name__}"
        line = [*unshare, sys.executable, "-m", "pytest", "-q", "-s", "-m", "live", node]
        assert subprocess.run(line, env=os.environ | {_INSIDE: "1"}).returncode == 0

    again_inside.__signature__ = inspect.Signature()  # Its fixtures are set up inside.
    return again_inside
