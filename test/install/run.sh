#!/usr/bin/env bash
# Installs the last commit into empty folders, from `npm pack` and from its git URL, and uses it as a new user would.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BRAINFOLD_DIST
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false npm_config_loglevel=error

git clone --quiet "$repository" "$work/clone"
(cd "$work/clone" && npm ci --ignore-scripts && npm pack --pack-destination "$work") >/dev/null

for package in "$work"/brainfold-*.tgz "git+file://$work/clone"; do
  cd "$(mktemp -d -p "$work")"
  echo '{ "private": true }' >package.json
  npm install "$package" >/dev/null
  echo "== From ${package/$work\//}"
  time npx --no brainfold demo
  find brainfold-demo* -name report.html -size +0 | grep .
  cp "$work/clone/test/install/consumer.mts" .
  "$work/clone/node_modules/.bin/tsc" --strict --module nodenext consumer.mts
  node consumer.mjs
done
