#!/usr/bin/env bash
# Usage: docs_test.sh PAGE BUILD_DIR TOOLS_DIR
#
# Runs the shell commands of docs/switching.md as they are written.

set -euo pipefail
page=$1
export PATH=$3:$PATH
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
cd "$TMPDIR"
ln -s "$2" build

# shellcheck disable=SC2016  # the fences of Markdown
sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page" >commands
bash -e commands 2>&1 | tee output
# Each command whose comment says OK or FAULT must print a line that begins so.
grep -oP '# \K(OK|FAULT)' commands >expected
grep -oE '^(OK|FAULT|CANNOT)' output | diff expected -
