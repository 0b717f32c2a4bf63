# Functions that download, unpack and build Debian's RocksDB source package.
# shellcheck shell=bash

# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

source_root=$(realpath -m "${ALEPH_SOURCE_ROOT:-$build_root/rocksdb}")

# Downloads the source package from the apt repository that provides
# librocksdb-dev. It uses its own sources.list and package indexes, so the
# system's apt state does not change.
download_source() {
  local apt=$source_root/apt site release component
  read -r site release component < <(apt-cache madison librocksdb-dev |
    awk '$NF == "Packages" { n = split($6, part, "/")
                             print $5, substr($6, 1, length($6) - length(part[n]) - 1), part[n]; exit }') ||
    die "apt knows no source for librocksdb-dev: run apt-get update"
  mkdir -p "$apt/lists/partial" "$apt/download"
  echo "deb-src $site $release $component" >"$apt/sources.list"
  local private=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$apt/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
  step "Downloading Debian's RocksDB source package"
  apt-get "${private[@]}" update
  (cd "$apt/download" && apt-get "${private[@]}" source --download-only rocksdb)
  mv "$apt/download" "$source_root/package"
}

# unpack_source NAME: unpacks the source into $source_root/NAME, unless that
# exists.
unpack_source() {
  [[ -d $source_root/$1 ]] && return
  [[ -d $source_root/package ]] || download_source
  rm -rf "$source_root/$1.partial"
  dpkg-source -q --no-copy -x "$source_root"/package/*.dsc "$source_root/$1.partial"
  mv "$source_root/$1.partial" "$source_root/$1"
}

# place_plugin NAME: copies the plugin's sources from this checkout to
# $source_root/NAME/plugin/aleph, replacing any earlier copy.
place_plugin() {
  local plugin=$source_root/$1/plugin/aleph
  rm -rf "$plugin"
  mkdir "$plugin"
  cp -r "$root"/{CMakeLists.txt,aleph.mk,cmake,core,plugin} "$plugin"
}

# make_tree TARGET...: builds RocksDB and the plugin with RocksDB's Makefile, in
# $source_root/make, with assertions on. RocksDB's own sources are compiled as
# one translation unit, as in its unity.a target, which is much faster. Warnings
# are errors only in aleph's sources, because old RocksDB releases have warnings
# under new compilers.
make_tree() {
  unpack_source make
  place_plugin make
  local tree=$source_root/make
  if [[ ! -f $tree/all.cc ]]; then
    # shellcheck disable=SC2016  # make expands it
    make -s -C "$tree" -f src.mk --eval='list: ; @printf "%s\n" $(LIB_SOURCES)' list |
      sed '/build_version/d; s/.*/#include "&"/' >"$tree/all.cc"
  fi
  # place_plugin gives the plugin's files new timestamps, so make rebuilds them
  # every time. ccache makes that fast.
  make -C "$tree" -j "$jobs" ROCKSDB_PLUGINS=aleph DEBUG_LEVEL=1 LIB_MODE=shared PORTABLE=1 \
    CXX="$(type -P ccache) g++" OPTIMIZE_LEVEL='-O1 -g0' DEPFILES= \
    LIB_SOURCES='all.cc util/build_version.cc' DISABLE_WARNING_AS_ERROR=1 \
    --eval='plugin/aleph/%.o: CXXFLAGS += -Werror' "$@" >&2
}

# install_rocksdb TREE PREFIX: installs the shared library and the tools from
# TREE/build. RocksDB's own install step would also build the static library.
install_rocksdb() {
  mkdir -p "$2"/{bin,include,lib}
  cp -r "$1/include/rocksdb" "$2/include"
  cp -P "$1"/build/librocksdb.so* "$2/lib"
  cp "$1"/build/{db_bench,tools/ldb,tools/sst_dump} "$2/bin"
  # Debian's patches remove the tools' RPATH, so without this they would load
  # the system's librocksdb.
  patchelf --set-rpath "\$ORIGIN/../lib" "$2"/bin/{db_bench,ldb,sst_dump}
}

# cmake_tree TARGET...: builds RocksDB and the plugin with RocksDB's CMake
# files, in $source_root/cmake/build. It is a Release build, so it has no RTTI
# or assertions. To build faster, it is unoptimised and compiled as one
# translation unit. It leaves aleph::Filter out.
cmake_tree() {
  unpack_source cmake
  place_plugin cmake
  local tree=$source_root/cmake
  cmake -S "$tree" -B "$tree/build" -G Ninja -DROCKSDB_PLUGINS=aleph -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
    -DPORTABLE=ON -DWITH_TESTS=OFF -DWITH_LIBURING=OFF -DFAIL_ON_WARNINGS=OFF \
    -DALEPH_WITH_LIBRARY=OFF >/dev/null
  build "$tree/build" "$@" 2>&1 | tee "$tree/build/output" >&2
  ! grep 'plugin/aleph/.*: warning:' "$tree/build/output" ||
    die "aleph has warnings under RocksDB's flags"
}
