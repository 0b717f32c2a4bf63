# Functions for every script: folders, messages, packages and the CMake build.
# shellcheck shell=bash

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034  # for the scripts
build_root=$(realpath -m "${ALEPH_BUILD_ROOT:-$root/build-scripts}")
jobs=${ALEPH_JOBS:-$(nproc)}

step() { printf '\n== %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^$/s/^# \?//p' "$0"; }

# help_if_asked ARGUMENT...
help_if_asked() {
  [[ ${1:-} == --help || ${1:-} == -h ]] || return 0
  usage
  exit
}

# install_packages GROUP...: installs what is missing of these groups of
# scripts/lib/packages.txt.
install_packages() {
  [[ ${ALEPH_NO_INSTALL:-} ]] && return
  local group package wanted=() missing=() sudo=()
  read -r -a wanted <<<"$(for group; do
    sed -n "s/^$group: //p" "$root/scripts/lib/packages.txt"
  done | tr '\n' ' ')"
  type -P apt-get dpkg-query >/dev/null ||
    die "this system has no apt. Install its equivalents of these Debian packages," \
      "then run again with ALEPH_NO_INSTALL=1: ${wanted[*]}"
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    type -P sudo >/dev/null ||
      die "sudo is missing. As root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  step "Installing ${missing[*]}"
  # The update fails if one source is unreachable, but the others may have all the packages.
  "${sudo[@]}" apt-get update -qq || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}"
}

# configure DIR [CMAKE_ARGUMENT...]: a unity build in which no part is skipped.
configure() {
  local launcher
  launcher=$(type -P ccache) || true
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DALEPH_REQUIRE_ALL=ON -DALEPH_WERROR="${ALEPH_WERROR:-OFF}" \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "${@:2}" >/dev/null
}

# configure_sanitized DIR SANITIZERS [CMAKE_ARGUMENT...]: Clang, with -fsanitize=SANITIZERS.
configure_sanitized() {
  CC=clang CXX=clang++ configure "$1" -DALEPH_SANITIZE="$2" -DCMAKE_CXX_FLAGS_RELEASE=-O1 \
    -DALEPH_BUILD_TOOLS=OFF -DALEPH_BUILD_LOADERS=OFF "${@:3}"
}

# The build that the fuzzers and the database's race test have in common.
fuzz_build=$build_root/asan
configure_fuzzers() { configure_sanitized "$fuzz_build" address,undefined -DALEPH_BUILD_FUZZERS=ON; }

# build DIR [TARGET...]
build() { cmake --build "$1" --parallel "$jobs" --target "${2:-all}" "${@:3}" >&2; }

# run_tests DIR [CTEST_ARGUMENT...]
run_tests() {
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error "${@:2}"
}

# Makes a folder in which the plugin's tests leave a database, and read those that
# were left under other releases of RocksDB. A calling script's folder is kept.
use_matrix_dir() {
  [[ -z ${ALEPH_MATRIX_DIR:-} ]] || return 0
  ALEPH_MATRIX_DIR=$(mktemp -d)
  export ALEPH_MATRIX_DIR
  trap 'rm -rf "$ALEPH_MATRIX_DIR"' EXIT
}
