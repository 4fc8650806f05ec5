#!/bin/sh
# Installs Promptfoo under .cache/promptfoo, for the live tests. Needs Node 20.20 or later, and npm.
set -eu

home="$(cd "$(dirname "$0")/../.." && pwd)/.cache/promptfoo"
[ -f "$home/complete" ] && exit
mkdir -p "$home"
cd "$home"

# Of Promptfoo's many optional packages, only SQLite's binding for this machine is needed.
binding="@libsql/$(node -p 'process.platform + "-" + process.arch + (process.platform == "linux" ? "-gnu" : "")')"
echo '{"private": true}' > package.json
npm install --ignore-scripts --omit=optional --no-audit --no-fund --no-update-notifier --loglevel=error \
    promptfoo@0.121.20 "$binding@0.5.29"

# With its telemetry switched off, Promptfoo still tells its vendor so. Tests must report to nobody.
"${PYTHON:-python}" -c '
from pathlib import Path

CALL = b"this.sendEvent(\"feature_used\", { feature: \"telemetry disabled\" });"
scripts = [path for path in Path("node_modules/promptfoo/dist/src").rglob("*js") if path.is_file()]
calling = [path for path in scripts if CALL in path.read_bytes()]
if not calling:
    raise SystemExit("Promptfoo has changed its telemetry; find out what this version sends")
for path in calling:
    path.write_bytes(path.read_bytes().replace(CALL, b""))
'
touch complete
