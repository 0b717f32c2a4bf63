#!/bin/sh
# Usage: dedup_example_test.sh DEDUP
# Feeds the example two overlapping ranges of numbers, the second with CRLF line
# ends, and a last line with no line end. Each number must come out once.
set -eu
got=$({ seq 1 20000; seq 10000 30000 | sed 's/$/\r/'; printf 5; } | "$1")
[ "$got" = "$(seq 1 30000)" ]
