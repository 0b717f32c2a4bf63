# RocksDB releases and its hosts from conda-forge, one prefix each.
# shellcheck shell=bash

# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

conda_root=${ALEPH_CONDA_ROOT:-$build_root/conda}

# conda_install PREFIX ARGUMENT...: makes that prefix from these packages, once.
conda_install() {
  local client
  compgen -G "$1/conda-meta/*.json" >/dev/null && return
  client=$(type -P micromamba || type -P mamba || type -P conda) ||
    die "${*: -1} comes from conda-forge: put micromamba, mamba or conda on PATH"
  step "Installing ${*: -1} from conda-forge in $1"
  "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
    die "could not install ${*: -1} from conda-forge"
}

# conda_rocksdb VERSION: installs that release in $conda_root/VERSION, once.
conda_rocksdb() {
  [[ -f $conda_root/$1/include/rocksdb/version.h ]] || conda_install "$conda_root/$1" "rocksdb=$1"
}
