#!/bin/sh
# Harness Cockpit rewrites this file each time it starts.
runtime={{runtime}}
cli={{cli}}
# An update may have moved either one since.
[ -x "$runtime" ] || runtime=node
if [ ! -f "$cli" ]; then
  for cli in {{unversioned}}-[0-9]*/dist/cli.js; do :; done
fi
if [ ! -f "$cli" ] || ! command -v "$runtime" >/dev/null; then
  echo "cockpit: Harness Cockpit has moved or was removed. Open the project in your editor to restore this command." >&2
  exit 2
fi
ELECTRON_RUN_AS_NODE=1 exec "$runtime" "$cli" "$@"
