"""The process behind the `apura` command."""

import gc

from apura.cli.main import main
from apura.contracts.process import tune_process


def run() -> None:
    tune_process()
    try:
        main()
    finally:
        gc.freeze()  # Spares the exit a last search for cycles.


if __name__ == "__main__":
    run()
