#!/usr/bin/env bash
# Usage: build_for_host_test.sh SOURCE_DIR HOSTS_DIR LIBRARY RELEASE
#
# Checks what scripts/build-for-host finds in each kind of host, without building.
# scripts/hosts tests the builds.

set -euo pipefail
script=$1/scripts/build-for-host hosts=$2 library=$3 release=$4
export ALEPH_NO_INSTALL=1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect STATUS TEXT ARGUMENT...
expect() {
  local status=0
  "$script" --dry-run "${@:3}" &>output || status=$?
  ((status == $1)) && grep -F -- "$2" output && return
  echo "FAILED: ${*:3} should end with $1 and say '$2'; it ended with $status: $(<output)" >&2
  exit 1
}

found="has RocksDB $release, with libstdc++'s"
expect 0 "$found" "$hosts/own_shared"

mkdir -p 'a folder' tree/{db,include/rocksdb}
entry=librocksdbjni-linux-$HOSTTYPE.so
[[ $HOSTTYPE != x86_64 ]] || entry=librocksdbjni-linux64.so
cp "$hosts/own_module.so" "$entry"
cmake -E tar cf 'a folder/rocksdbjni-1.jar' --format=zip "$entry"
expect 0 "$found" 'a folder'
cp 'a folder'/rocksdbjni-{1,2}.jar
expect 1 "several copies" 'a folder'

echo text >notes
cmake -E tar cf other.jar --format=zip notes
expect 1 "has no $entry inside" other.jar
expect 1 "is not a Linux program" notes
expect 1 "there is no file" missing
expect 1 "found no RocksDB" "$hosts/no_rocksdb"
if [[ -f $hosts/own_static ]]; then
  expect 1 "does not export it" "$hosts/own_static"
  expect 1 "linked into the program" "$hosts/own_exported"
fi

expect 1 "is not RocksDB's source tree" "$library" --source tree
touch tree/db/memtable.h
printf '#define ROCKSDB_%s\n' 'MAJOR 1' 'MINOR 2' 'PATCH 3' >tree/include/rocksdb/version.h
expect 1 "the source of RocksDB 1.2.3, not of $release" "$library" --source=tree
