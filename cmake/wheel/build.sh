# shellcheck shell=bash
# Builds the suite for pip, into the given folder.
set -euo pipefail
# shellcheck source=ctest_scripts/setup.sh
source "$(dirname "$0")/../../ctest_scripts/setup.sh"

# pip cannot ask, and nobody expects it to change the system. That leaves conda-forge, or the list of what is missing.
install_with_apt() { return 1; }

install_what_is_missing
build_preset default "$1"
