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
# The output must show, in this order: files with aleph's filters, then none of them,
# and then the key that was written while switching in.
tr '\n' '|' <output | grep -qE 'files: aleph[-a-z]* in [0-9]+\.\|.*files: bloom in [0-9]+\.\|value\|$'
