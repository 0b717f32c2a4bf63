#!/bin/sh
# Usage: dedup_example_test.sh DEDUP
# Overlapping runs of numbers, one with other line ends, must come out once each.
set -eu
got=$({ seq 1 20000; seq 10000 30000 | sed 's/$/\r/'; printf 5; } | "$1")
[ "$got" = "$(seq 1 30000)" ]
