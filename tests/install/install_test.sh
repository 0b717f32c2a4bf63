#!/usr/bin/env bash
# Usage: install_test.sh CASE SOURCE_DIR BUILD_DIR ROCKSDB_PREFIX

set -euo pipefail
source_dir=$2 build_dir=$3 rocksdb_prefix=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source_dir/tests/install/consumer" .

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Installs in one place and moves to ./prefix, as a package manager would.
install_build() {
  cmake --install "$build_dir" --strip --prefix "$work/staging"
  mv staging prefix
}

# Copies what a user's build needs to ./aleph, uncommitted changes included.
copy_checkout() {
  mkdir aleph
  cp -r "$source_dir"/{CMakeLists.txt,COPYING,LICENSE.Apache,cmake,core,plugin} aleph
}

build_consumer() {
  cmake -S consumer -B build -DCMAKE_UNITY_BUILD=ON "$@"
  cmake --build build
  build/library
}

# needs_no_loader PROGRAM: it is linked with the ordinary shared library.
needs_no_loader() {
  ldd "$1" >libraries
  grep libaleph_plugin libraries || fail "$1 is not linked with libaleph_plugin.so"
  ! grep librocksdb_aleph libraries || fail "$1 is linked with the loader"
}

run_databases() {
  needs_no_loader build/database
  build/database db-shared
  build/database_static db-static
}

test_package() {
  install_build
  build_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DCOMPONENTS=rocksdb
  run_databases
}

test_pkg_config() {
  install_build
  local libdir flags
  libdir=$(dirname "$(find "$work/prefix" -name libaleph_plugin.so)")
  export PKG_CONFIG_PATH=$libdir/pkgconfig
  read -r -a flags <<<"$(pkg-config --cflags --libs aleph-core)"
  "$CXX" -std=c++17 consumer/library.cc "${flags[@]}" -o library
  ./library
  read -r -a flags <<<"$(pkg-config --cflags --libs aleph)"
  "$CXX" -std=c++20 consumer/database.cc "${flags[@]}" -o database
  needs_no_loader ./database
  env -u LD_LIBRARY_PATH ./database db
}

test_fetch_content() {
  copy_checkout
  git -C aleph init --quiet --initial-branch=main
  git -C aleph add .
  git -C aleph -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit --quiet --message=Snapshot
  build_consumer -DALEPH_URL="file://$work/aleph" -DCMAKE_PREFIX_PATH="$rocksdb_prefix" \
    -DALEPH_BUILD_LOADERS=OFF
  run_databases
  [[ -z $(find build -name libaleph_backend.so) ]] || fail "the loaders were built"
  grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt || fail "aleph set the build type"
}

# Builds as if RocksDB were not installed: CMake searches only a folder that has
# xxHash, and each of RocksDB's headers is replaced by one with an #error.
test_core_only() {
  copy_checkout
  mkdir -p root/usr/include traps/rocksdb
  for header in "$rocksdb_prefix"/include/rocksdb/*.h; do
    echo '#error RocksDB is hidden' >"traps/rocksdb/${header##*/}"
  done
  cp "$(sed -n 's/^[A-Z_]*XXHASH_INCLUDE_DIR:PATH=//p' "$build_dir/CMakeCache.txt")/xxhash.h" \
    root/usr/include
  export CXXFLAGS=-I$work/traps
  cmake -S aleph -B aleph/build -DCMAKE_UNITY_BUILD=ON -DCMAKE_BUILD_TYPE=None \
    -DALEPH_BUILD_TOOLS=OFF -DALEPH_BUILD_TESTS=OFF -DCMAKE_FIND_ROOT_PATH="$work/root" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY | tee log
  grep 'skipping the plugin' log || fail "no message about the missing RocksDB"
  cmake --build aleph/build
  cmake --install aleph/build --prefix "$work/prefix"
  rm -rf aleph root
  [[ -z $(find prefix -name '*rocksdb*') ]] || fail "a part of the plugin was installed"

  build_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
  cmake build -DCOMPONENTS=rocksdb &>log && fail "a missing component was found"
  grep "no component 'rocksdb'" log
}

# The installed programs must work without the checkout, but other tests are using
# it, so it cannot be deleted. Instead this checks that no installed file has a
# path into the checkout, other than a source file's name from __FILE__.
test_programs() {
  install_build
  find prefix -type f -exec cat {} + | tr '\0' '\n' | grep -aF -e "$source_dir" -e "$build_dir" |
    grep -avE '\.(cc|h)$' >paths || true
  [[ ! -s paths ]] || fail "installed files refer to the checkout: $(cat paths)"
  prefix/bin/db_bench_ext --filters=bloom,aleph --num=5000 | tee table
  grep -w aleph table
}

test_deb() {
  cpack --config "$build_dir/CPackConfig.cmake" -B "$work"
  dpkg-deb --field aleph_*.deb Depends | grep librocksdb
  dpkg-deb --extract aleph_*.deb unpacked
  build_consumer -DCMAKE_PREFIX_PATH="$work/unpacked/usr" -DCOMPONENTS=rocksdb
  run_databases
}

# RocksDB's builds cannot search for sources, so aleph.mk names each one. This
# reads that list as each of the two builds does, with and without the library.
# The sources under plugin/host, rust and shared belong to other ways of loading.
test_in_tree_sources() {
  cat >cmake_sources <<END
set(CMAKE_CURRENT_SOURCE_DIR "$source_dir")
function(enter_plugin)
  include("$source_dir/cmake/AlephInTree.cmake")
endfunction()
enter_plugin()
execute_process(COMMAND echo \${aleph_SOURCES})
END
  # shellcheck disable=SC2016  # make expands it
  local print='list: ; @echo $(aleph_SOURCES)' setting listed
  for setting in '' ALEPH_WITH_LIBRARY={1,0,OFF}; do
    (cd "$source_dir" && find core plugin -name '*.cc') | grep -vE '^plugin/(host|rust|shared)/' |
      sort >expected
    [[ $setting != *=[0O]* ]] || sed -i '\|^core/library/|d' expected
    for listed in "$(make -s -f "$source_dir/aleph.mk" --eval="$print" list ${setting:+"$setting"})" \
      "$(cmake ${setting:+"-D$setting"} -P cmake_sources)"; do
      tr ' ' '\n' <<<"$listed" | sort | diff expected - ||
        fail "with '$setting', aleph.mk lacks the sources marked <, and should drop those marked >"
    done
  done
  ! make -s -f "$source_dir/aleph.mk" --eval="$print" list ALEPH_WITH_LIBRARY=maybe ||
    fail "make took a value that means nothing"
}

"test_$1"
