# What the other scripts share. It moves to the top of the checkout.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build ccache mold protobuf-compiler libprotobuf-dev libboost1.81-dev libsqlite3-dev
  libssl-dev libhwloc-dev libfmt-dev libspdlog-dev pkgconf libpmix-dev libpam0g-dev nlohmann-json3-dev
  libabsl-dev libjemalloc-dev zlib1g-dev libpq-dev)
# shellcheck disable=SC2034
unit_test_packages=(libgtest-dev libgmock-dev libbenchmark-dev)
# shellcheck disable=SC2034
sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22)
# shellcheck disable=SC2034
mpi_packages=(lmod openmpi-bin libopenmpi-dev)
# shellcheck disable=SC2034
desktop_packages=(tigervnc-standalone-server xauth openbox xterm xfonts-base fonts-dejavu-core)

as_root=()
((EUID == 0)) || as_root=(sudo)

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Installs those of the named Debian packages that are missing, as root or through sudo.
install_missing() {
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack PACKAGE FOLDER: puts a Debian package's files there, and runs none of its scripts.
unpack() {
  [[ ! -e $2 ]] || return 0
  local scratch
  scratch=$(mktemp -d)
  "${as_root[@]}" apt-get update -qq
  (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User=root "$1")
  dpkg-deb --extract "$scratch"/*.deb "$2"
  rm -r "$scratch"
}

preset=release

# build TARGET...: of the preset, with one compiler to a core, since each may take a gigabyte.
build() {
  install_missing "${build_packages[@]}"
  command -v npm >/dev/null || install_missing nodejs npm
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@"
}
