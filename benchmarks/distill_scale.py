"""Time and memory of an offline run and its rerun: `python -m benchmarks.distill_scale ../shared 1000 10000`.

The documents are the worst case: nothing but business news, so that T0 spares the encoder little.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from training.datasets import read_set

_WORDS = 300


def write_corpus(folder: Path, sentences: list[str], size: int) -> None:
    chance = random.Random(0)
    for number in range(size):
        lines: list[str] = []
        while sum(len(line.split()) for line in lines) < _WORDS:
            # The number keeps every sentence, and so every signal, distinct.
            lines.append(f"{chance.choice(sentences).rstrip(' .')} ({number}).")
        (folder / f"{number}.md").write_text("\n\n".join(lines), encoding="utf-8")


def timed(corpus: Path, out: Path) -> str:
    command = [sys.executable, "-m", "apura", "distill", corpus, "--out", out, "--offline", "--json"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=corpus) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"apura distill ended with status {status}")
    cpu = usage.ru_utime + usage.ru_stime
    return f"{cpu:.1f} | {time.perf_counter() - started:.1f} | {usage.ru_maxrss / 1024:.0f}"


def main(shared: Path, sizes: list[int]) -> None:
    sentences = [row["text"] for row in read_set(shared, "events-sentivent")]
    print("| Documents | Run | CPU s | Wall s | Peak MB |\n|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as out:
            write_corpus(Path(corpus), sentences, size)
            for name in ("first", "unchanged"):
                print(f"| {size:,} | {name} | {timed(Path(corpus), Path(out))} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]])
