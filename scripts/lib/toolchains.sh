# The Rust and Go toolchains. Debian's are too old, so those that PATH lacks come
# from conda-forge.
# shellcheck shell=bash

# shellcheck source=conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

# at_least VERSION TEXT: whether the first version number in TEXT is VERSION or later.
at_least() { printf '%s\n' "$1" "$(grep -oE '[0-9]+\.[0-9]+' <<<"$2" | head -n 1)" | sort -C -V; }

# use_from_conda PACKAGE: puts its programs on PATH.
use_from_conda() {
  conda_install "$conda_root/$1" "$@"
  PATH=$conda_root/$1/bin:$PATH
}

# The rocksdb crate 0.25 needs Rust 1.88. Cargo's C++ builds go through ccache, if there is one.
use_rust() {
  if ! { at_least 1.88 "$(cargo --version)" && cargo clippy --version && cargo fmt --version; } &>/dev/null; then
    use_from_conda rust
  fi
  install_packages core rust
  if type -P ccache >/dev/null; then export CXX="ccache ${CXX:-g++}"; fi
}

use_go() { at_least 1.22 "$(go version 2>/dev/null)" || use_from_conda go-nocgo; }

# The RocksDB that the Go test program links.
go_rocksdb=$conda_root/11.8.1

# with_grocksdb COMMAND...: runs a Go command on that program. Linking the C++
# library first keeps this RocksDB's jemalloc from supplying only operator new.
with_grocksdb() {
  conda_rocksdb "${go_rocksdb##*/}"
  env -C "$root/tests/hosts/real/go" CGO_ENABLED=1 GOFLAGS='-tags=grocksdb_no_link -buildvcs=false' \
    CGO_CFLAGS="-I$go_rocksdb/include" \
    CGO_LDFLAGS="-L$go_rocksdb/lib -Wl,-rpath,$go_rocksdb/lib,--no-as-needed -lstdc++ -lrocksdb" "$@"
}
