#!/usr/bin/env bash
# The decisions of ctest_scripts/setup.sh, against made-up machines.
set -euo pipefail
# shellcheck source=ctest_scripts/setup.sh
source "$(dirname "$0")/../../ctest_scripts/setup.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CI SLURM_JOB_ID CUDACXX CUDA_HOME
conda_prefix="$scratch/conda"

expect() {
  [[ $2 == "$3" ]] || give_up "$1: wanted '$3', got '$2'"
}

falls_back() { should_fall_back "$1" && echo yes || echo no; }

mkdir -p "$scratch"/{bare,broken}/sys/bus/pci/devices/0000:01:00.0 "$scratch"/{wsl,jetson}/dev "$scratch/bin"
echo 0x8086 >"$scratch/bare/sys/bus/pci/devices/0000:01:00.0/vendor"
echo 0x10de >"$scratch/broken/sys/bus/pci/devices/0000:01:00.0/vendor"
touch "$scratch/wsl/dev/dxg" "$scratch/jetson/dev/nvmap"
expect "no NVIDIA device" "$(falls_back "$scratch/bare")" yes
expect "a device with no driver" "$(falls_back "$scratch/broken")" no
expect "WSL" "$(falls_back "$scratch/wsl")" no
expect "Jetson" "$(falls_back "$scratch/jetson")" no
expect "CI" "$(CI=true falls_back "$scratch/bare")" no
expect "Slurm" "$(SLURM_JOB_ID=7 falls_back "$scratch/bare")" no
expect "a named file" "$(IPC_CTS_EXPECTED=h100.toml falls_back "$scratch/bare")" no

cat >"$scratch/bin/nvidia-smi" <<'SCRIPT'
#!/bin/sh
if [ $# = 0 ]; then echo "| NVIDIA-SMI 1   Driver Version: 1   CUDA ${LABEL:-Version}: $CUDA |"; else printf '%s\n' $CAPABILITIES; fi
SCRIPT
chmod +x "$scratch/bin/nvidia-smi"
newest_for() { (PATH="$scratch/bin:$PATH" CUDA=$1 CAPABILITIES=$2 newest_usable_cuda) 2>&1 || true; }
expect "Hopper" "$(newest_for 13.0 9.0)" 13
expect "Blackwell" "$(newest_for 13.0 12.0)" 13
expect "driver 610's heading" "$(LABEL="UMD Version" newest_for 13.3 9.0)" 13
expect "an older driver" "$(newest_for 12.4 9.0)" 12
expect "Volta beside Hopper" "$(newest_for 13.0 "9.0 7.0")" 12
expect "too old a driver" "$(newest_for 11.4 8.0 | grep -c Upgrade)" 1
expect "Pascal" "$(newest_for 12.4 6.1 | grep -c Volta)" 1
expect "the toolkit for Volta" "$(conda_packages 12 | head -n 1)" cuda-version=12.9

printf '#!/bin/sh\necho "Cuda compilation tools, release 12.4, V12.4.1"\n' >"$scratch/bin/nvcc"
chmod +x "$scratch/bin/nvcc"
expect "a toolkit that suits" "$(CUDACXX="$scratch/bin/nvcc" find_nvcc 12)" "$scratch/bin/nvcc"
expect "a toolkit that is too new" "$(CUDACXX="$scratch/bin/nvcc" find_nvcc 11 || echo none)" none

# conda_is_asked MACHINE COMMAND... prints what the command would install, one package a line.
conda_is_asked() (
  # shellcheck disable=SC2016 # for the new script to expand
  printf '#!/bin/sh\nprintf "%%s\\n" "$@"\n' >"$scratch/bin/micromamba"
  printf '#!/bin/sh\necho %s\n' "$1" >"$scratch/bin/uname"
  chmod +x "$scratch"/bin/{micromamba,uname}
  PATH="$scratch/bin:$PATH" build=$scratch "${@:2}" 2>/dev/null </dev/null | grep -e ^sysroot -e ^arm- | cut -d= -f1 | xargs
)
expect "CUDA 12 on x86-64" "$(conda_is_asked x86_64 install_toolkit 12.9)" sysroot_linux-64
expect "CUDA 12 on Arm" "$(conda_is_asked aarch64 install_toolkit 12.9)" "sysroot_linux-aarch64 arm-variant"
expect "CUDA 13 on Arm" "$(conda_is_asked aarch64 install_toolkit 13.0)" sysroot_linux-aarch64
variant_on() (
  # shellcheck disable=SC2317 # called by setup.sh
  uname() { echo aarch64; }
  arm_variant_for "$scratch/$1" cuda-cupti-dev cuda-version=12.9
)
expect "an Arm server" "$(variant_on broken)" 'arm-variant=*=sbsa'
expect "a Jetson's CUDA" "$(variant_on jetson)" 'arm-variant=*=tegra'

mkdir -p "$scratch/targets/sbsa-linux/include"
touch "$scratch/targets/sbsa-linux/include/cupti_callbacks.h"
expect "CUPTI in an Arm toolkit" "$(nvcc="$scratch/bin/nvcc" conda_is_asked aarch64 install_cupti)" ""

# With no way to install, the script must print the exact list and fail.
requirements+=("absent/header.hpp libabsent-dev absent")
has_command() { [[ $1 != apt-get && $1 != *mamba && $1 != conda && $1 != nvidia-smi ]] && command -v "$1" >/dev/null; }
status=0
message=$(install_what_is_missing 2>&1 </dev/null) || status=$?
expect "the exit code when nothing can be installed" "$status" 2
expect "the list" "$(grep -c 'install the packages.* libabsent-dev' <<<"$message")" 1
