# What the other scripts share. It moves to the top of the checkout.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build ccache mold protobuf-compiler libprotobuf-dev libboost1.81-dev libsqlite3-dev
  libssl-dev libhwloc-dev libfmt-dev libspdlog-dev pkgconf libpmix-dev libpam0g-dev)
# shellcheck disable=SC2034
mpi_packages=(lmod openmpi-bin libopenmpi-dev)

# Installs those of the named Debian packages that are missing, as root or through sudo.
install_missing() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build TARGET...: one compiler to a core, since each may take a gigabyte.
build() {
  install_missing "${build_packages[@]}"
  cmake --preset release --log-level=WARNING >/dev/null
  cmake --build --preset release --parallel "$(nproc)" --target "$@"
}
