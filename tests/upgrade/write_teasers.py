"""Write `0.1.0-teasers.tar.xz`, in which that release made teasers and a wall current over whole articles.

Run it as `write_release.py` is run. `best.json` lists the results that should be current.
"""

import json
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import apura
from tests.runtime.workspace import EXAMPLES, PROFILE, article

LINES = [f"On day {n}, the miner Serra shipped more iron ore from its mine than planned." for n in range(10)]


def text(number, lines, title="Serra ships more ore"):
    output = {"title": title, "text": "\n".join(lines)}
    return {
        "url": f"https://news.example/{number}",
        "selected_extractor": "trafilatura",
        "trafilatura": output,
    }


def run(source):
    return apura.consolidate(source, PROFILE, "teasers").fingerprint


def main(archive):
    best = [run(source) for source in (article(), text(1, LINES), text(2, LINES))]
    wall = text(2, ["The council met on Monday to discuss the new bus lanes, its clerk said."], "One moment")
    teaser = json.loads((EXAMPLES / "articles" / "paywall-teaser.json").read_bytes()) | {
        "url": article()["url"]
    }
    for source in (teaser, text(1, LINES[:3]), text(1, LINES[:8]), wall, text(3, LINES)):
        run(source)
    best.append(run(text(3, ["The miner Serra denied that it had shipped more iron ore.", *LINES[1:]])))
    Path("best.json").write_text(json.dumps(best))
    with tarfile.open(archive, "w:xz") as tar:
        for name in ("teasers", "best.json"):
            tar.add(name, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with TemporaryDirectory() as folder, chdir(folder):
        main(target)
