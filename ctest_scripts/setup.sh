# shellcheck shell=bash
# Sourced by the other scripts: finds or installs what the build needs, and builds. It never installs a driver.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build="$root/build"
conda_prefix="$build/conda"

# What to look for, with its Debian and its conda-forge package. A name with a dot is a header.
requirements=(
  "g++ g++ gxx=13"
  "cmake cmake cmake"
  "ninja ninja-build ninja"
  "boost/interprocess/mapped_region.hpp libboost-dev libboost-headers"
  "fmt/format.h libfmt-dev fmt"
  "nlohmann/json.hpp nlohmann-json3-dev nlohmann_json"
  "toml++/toml.h libtomlplusplus-dev tomlplusplus"
  "CLI/CLI.hpp libcli11-dev cli11"
  "openssl/sha.h libssl-dev openssl"
  "elfutils/libdwfl.h libdw-dev elfutils"
)

note() { printf '%s\n' "$*" >&2; }

give_up() {
  note "$*"
  exit 2
}

has_command() { command -v "$1" >/dev/null 2>&1; }

is_at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }

is_present() {
  case $1 in
    g++) has_command g++ && is_at_least "$(g++ -dumpversion)" 11 ;;
    cmake) has_command cmake && is_at_least "$(cmake --version | awk 'NR == 1 { print $3 }')" 3.22 ;;
    nlohmann/json.hpp) # 3.11 or later
      grep -qrs NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT {"$conda_prefix",/usr,/usr/local}/include/nlohmann
      ;;
    *.*) [[ -e $conda_prefix/include/$1 || -e /usr/include/$1 || -e /usr/local/include/$1 ]] ;;
    *) has_command "$1" ;;
  esac
}

missing_debian_packages() {
  local requirement what package
  for requirement in "${requirements[@]}"; do
    read -r what package _ <<<"$requirement"
    is_present "$what" || printf '%s\n' "$package"
  done
}

# Any NVIDIA device at all, with or without a working driver. The argument is the root of the file system.
has_nvidia_device() {
  local device
  [[ -e $1/dev/dxg || -e $1/dev/nvidiactl || -e $1/dev/nvmap ]] && return 0 # A Jetson's GPU is not on PCI.
  for device in "$1"/sys/bus/pci/devices/*; do
    [[ -r $device/vendor && $(<"$device/vendor") == 0x10de ]] && return 0
  done
  return 1
}

# Only a newcomer with no GPU gets the simulator unasked. For anyone else it would turn a broken machine green.
should_fall_back() {
  [[ -z ${IPC_CTS_SIM:-} && -z ${IPC_CTS_EXPECTED:-} && -z ${CI+set} && -z ${SLURM_JOB_ID+set} ]] &&
    ! has_nvidia_device "$1"
}

# The newest major version of CUDA that both the driver and the oldest GPU can run. Nothing if there is no driver.
newest_usable_cuda() {
  local driver oldest
  has_command nvidia-smi || return 0
  driver=$(timeout 30 nvidia-smi 2>/dev/null | sed -nE 's/.*CUDA (UMD )?Version *: *([0-9]+).*/\2/p' | head -n 1) || true
  [[ -n $driver ]] || return 0
  oldest=$(timeout 30 nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -V | head -n 1) || true
  ((driver >= 12)) || give_up "The driver supports only CUDA $driver, and the suite needs 12. Upgrade it to 525 or later."
  if [[ $oldest == [0-9]* ]]; then
    is_at_least "$oldest" 7.0 || give_up "A GPU has compute capability $oldest, and the suite needs Volta (7.0) or later."
    is_at_least "$oldest" 7.5 || driver=12 # CUDA 13 cannot build for Volta
  fi
  printf '%s\n' "$driver"
}

release_of() { "$1" --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'; }

# Prints the first nvcc from 12.1 up to the given major version.
find_nvcc() {
  local candidate version
  for candidate in "$conda_prefix/bin/nvcc" "${CUDACXX:-}" "${CUDA_HOME:-}/bin/nvcc" "$(command -v nvcc)" \
    /usr/local/cuda*/bin/nvcc /opt/cuda/bin/nvcc; do
    [[ -f $candidate && -x $candidate ]] || continue
    version=$(release_of "$candidate")
    if is_at_least "${version:-0}" 12.1 && ((${version%.*} <= ${1:-99})); then
      printf '%s\n' "$candidate"
      return 0
    fi
  done
  return 1
}

# Asks only on a terminal.
agrees_to() {
  local answer=y
  note "$1"
  if [[ -t 0 ]]; then read -r -p "Go ahead? [Y/n] " answer; fi
  [[ ${answer:-y} == [Yy]* ]]
}

install_with_apt() {
  local as_root=()
  has_command apt-get || return 1
  if ((EUID != 0)); then
    has_command sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; } || return 1
    as_root=(sudo)
  fi
  agrees_to "Installing with apt-get: $*" || return 1
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Everything, compiler included, since conda-forge's libraries and the system's do not mix.
conda_packages() {
  local requirement package cuda=13.0
  ((${1:-13} >= 13)) || cuda=12.9
  printf '%s\n' "cuda-version=$cuda" cuda-nvcc cuda-cudart-dev cuda-cupti-dev
  for requirement in "${requirements[@]}"; do
    read -r _ _ package <<<"$requirement"
    printf '%s\n' "$package"
  done
}

# On Arm, CUDA 12 has one build for servers such as GH200 and GB200 and another for Jetsons. CUDA 13 has only the first.
# arm_variant_for ROOT PACKAGE...
arm_variant_for() {
  [[ $(uname -m) == aarch64 && " ${*:2}" == *" cuda-version=12."* ]] || return 0
  if [[ -e $1/dev/nvmap ]]; then echo 'arm-variant=*=tegra'; else echo 'arm-variant=*=sbsa'; fi
}

install_with_conda() {
  local installer action=create variant
  [[ -d $conda_prefix/conda-meta ]] && action=install
  variant=$(arm_variant_for "" "$@")
  set -- "$@" ${variant:+"$variant"}
  for installer in micromamba mamba conda; do
    has_command "$installer" || continue
    agrees_to "Installing from conda-forge into $conda_prefix: $*" || return 1
    # conda is a Python program, and pip's PYTHONPATH would hide its modules.
    PYTHONPATH='' "$installer" "$action" --yes --quiet --prefix "$conda_prefix" --override-channels --channel conda-forge "$@"
    return
  done
  return 1
}

use_conda_prefix() {
  [[ -x $conda_prefix/bin/nvcc ]] || return 0
  export PATH="$conda_prefix/bin:$PATH" CC=gcc CXX=g++ CMAKE_PREFIX_PATH="$conda_prefix"
}

# Only `trace` needs CUPTI, and only on a real GPU, so the build goes on without it.
install_cupti() {
  local toolkit conda_prefix header
  toolkit=$(dirname "$(readlink -f "$nvcc")")/..
  conda_prefix="$build/cupti-$(release_of "$nvcc")"
  for header in {"$toolkit"{,/extras/CUPTI,/targets/*},"$conda_prefix"/targets/*,/usr}/include/cupti_callbacks.h; do
    [[ -e $header ]] && return 0
  done
  install_with_conda cuda-cupti-dev "cuda-version=$(release_of "$nvcc")" ||
    note "The toolkit has no CUPTI, so 'ipc-cts trace' will work only on the simulator. Install CUPTI, or micromamba."
}

# Sets `nvcc`.
install_what_is_missing() {
  install_tool_chain
  install_cupti
}

install_tool_chain() {
  local newest missing packages
  [[ -d ${TMPDIR:-/tmp} && -w ${TMPDIR:-/tmp} ]] ||
    give_up "Cannot keep temporary files in ${TMPDIR:-/tmp}. Set TMPDIR to a folder that you can write."
  use_conda_prefix
  newest=$(newest_usable_cuda) || exit
  mapfile -t missing < <(missing_debian_packages)
  ((${#missing[@]} == 0)) || note "Missing: ${missing[*]}"
  if nvcc=$(find_nvcc "$newest"); then
    ((${#missing[@]} > 0)) || return 0
    if [[ ! -d $conda_prefix ]] && install_with_apt "${missing[@]}" && [[ -z $(missing_debian_packages) ]]; then return 0; fi
  else
    note "Missing: a CUDA toolkit from 12.1${newest:+ to $newest.x, which is what this driver and GPU can run}"
  fi
  mapfile -t packages < <(conda_packages "$newest")
  install_with_conda "${packages[@]}" || give_up "Cannot install them here. Do one of these, and run this again:
  - install ${missing[*]:+the packages ${missing[*]}, and }a CUDA toolkit from 12.1${newest:+ to $newest.x} if you have none
  - install micromamba, and this script will fetch from conda-forge: ${packages[*]}"
  use_conda_prefix
  nvcc=$(find_nvcc "$newest") || give_up "conda-forge's packages hold no usable nvcc."
}

# configure_preset PRESET FOLDER [cmake options]
configure_preset() {
  local preset=$1 folder=$2
  shift 2
  mkdir -p "$folder"
  # CMake cannot change its toolkit in place.
  if [[ -e $folder/toolkit && $(<"$folder/toolkit") != "$nvcc" ]]; then rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"; fi
  printf '%s\n' "$nvcc" >"$folder/toolkit"
  if ! cmake -S "$root" --preset "$preset" -B "$folder" -DCMAKE_CUDA_COMPILER="$nvcc" "$@" >"$folder/configure.log" 2>&1; then
    cat "$folder/configure.log" >&2
    give_up "CMake could not configure the build."
  fi
}

# With the same arguments.
build_preset() {
  configure_preset "$@"
  cmake --build "$2" --target "${build_target:-all}" --parallel "$(nproc)" >&2 || give_up "The build failed."
}

# A whole tool chain from conda-forge, in a folder of its own. Sets `toolkit_build` and `nvcc`.
install_toolkit() {
  local packages
  [[ $1 =~ ^[0-9]+\.[0-9]+$ ]] || give_up "Expected a version of CUDA such as 12.9, and got '$1'."
  toolkit_build="$build/cuda-$1"
  conda_prefix="$toolkit_build/conda"
  nvcc="$conda_prefix/bin/nvcc"
  mapfile -t packages < <(conda_packages | grep -v -e ^cuda-version= -e ^gxx=)
  # nvcc 12.1 accepts no later g++, and the old C library is what lets a package run on older machines.
  packages+=("cuda-version=$1" gxx=12 "sysroot_linux-$(uname -m | sed s/x86_64/64/)=2.28")
  [[ -x $nvcc && -d $conda_prefix/include/elfutils ]] || install_with_conda "${packages[@]}" ||
    give_up "Cannot install CUDA $1. This needs micromamba, mamba or conda."
  use_conda_prefix
}

# build_with_toolkit VERSION [cmake options]
build_with_toolkit() {
  install_toolkit "$1"
  build_preset default "$toolkit_build" "${@:2}"
}
