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
  at_least 1.88 "$(cargo --version 2>/dev/null)" && cargo clippy --version &>/dev/null &&
    cargo fmt --version &>/dev/null || use_from_conda rust
  install_packages core rust
  if type -P ccache >/dev/null; then export CXX="ccache ${CXX:-g++}"; fi
}

use_go() { at_least 1.22 "$(go version 2>/dev/null)" || use_from_conda go-nocgo; }
