#!/usr/bin/env bash
# Runs the commands in the README and the manual, and checks their links and the manual's length.
# Usage: manual_test.sh BUILD_FOLDER
#
# In a block fenced as `sh` or `console`, each line that starts with ipc-cts is run, and no other. It may have a prompt
# and variables in front. A page's lines run in order, in a folder of their own, on a simulated machine. Each must exit
# 0, unless the fence lists what they give there, with - for a line that cannot be run: ```sh exits=1,-,0
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset "${!IPC_CTS_@}"
failures=0

fail() {
  echo "FAILED: $*" >&2
  failures=$((failures + 1))
}

# As a reader's would be, but simulated. To save time, whole profiles are cut to `quick`, and a certificate is of a
# machine that has few cases.
ipc-cts() {
  local command=$1 machine=single profile=
  shift
  if [[ $command == certify ]]; then machine=jetson; fi
  if [[ $command == run && ${1:---} == --* && $* != *--replay* ]]; then profile=quick; fi
  if [[ $command =~ ^(doctor|trace|pair)$ && $* != *--sim* && $* != *--print-env* ]]; then set -- --sim "$machine" "$@"; fi
  env IPC_CTS_SIM="$machine" ${profile:+"IPC_CTS_PROFILE=$profile"} "$build/bin/ipc-cts" "$command" "${@/#full/quick}"
}

script() {
  printf '#!/bin/sh\nexec %s\n' "$2" >"$1"
  chmod +x "$1"
}

# What the pages take a reader to have.
make_stand_ins() {
  mkdir shared
  script app "'$build/tests/mistakes' free_while_open wrong"
  script program "'$build/tests/mistakes' free_while_open right"
  script wrap.sh '"$@"'
  ln -s program python
  ln -s "$build/tests/libdriver_hook.so" liblayer.so
}

# Prints the wanted exit code and the command, for each.
commands_of() {
  awk '
    /^```/ {
      if (listed && used != listed) print "0 false # the exits= before line " NR " does not fit its commands"
      is_shell = $1 ~ /^```(sh|console)$/
      listed = sub(/^exits=/, "", $2) ? split($2, codes, ",") : 0
      used = 0
      next
    }
    is_shell { sub(/^\$ /, "") }
    is_shell && /^([A-Z_]+=[^ ]* )*ipc-cts / { print (listed ? codes[++used] : 0), $0 }' "$1"
}

run_commands() {
  local wanted command got other_half=
  cd "$(mktemp -d -p "$scratch")"
  make_stand_ins
  while read -r wanted command; do
    [[ $wanted != - ]] || continue
    echo "${1##*/}: $command"
    if [[ $command == "ipc-cts pair export"* ]]; then
      (eval "$command") </dev/null >/dev/null &
      other_half=$!
      continue
    fi
    got=0
    (PATH=$PWD:$PATH && eval "$command") </dev/null >"$scratch/output" 2>&1 || got=$?
    [[ $got == "$wanted" ]] || fail "it exited $got and not $wanted: $(tail -n 20 "$scratch/output")"
  done < <(commands_of "$1")
  [[ -z $other_half ]] || wait "$other_half" || fail "the export half of \`pair\` exited $?"
}

prose_of() { awk '/^```/ { is_code = !is_code; next } !is_code' "$1"; }

# As GitHub makes them from headings.
anchors_of() { prose_of "$1" | sed -n 's/^##* //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'; }

check_links() {
  local link file
  while read -r link; do
    file=${link%%#*}
    file=${1%/*}/${file:-${1##*/}}
    if [[ ! -e $file ]] || { [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors_of "$file"); }; then
      fail "${1##*/} links to $link, which does not exist"
    fi
  done < <(prose_of "$1" | grep -oP '\]\(\K(?![a-z]+:)[^)]+')
}

# An installed page may name what only a clone has in one place: where it tells how to build from one.
check_stands_alone() {
  local found
  found=$(sed '/^## From a clone/,/^## /d' "$1" |
    grep -E '(ctest_scripts|build|tests|conformance|fixtures)/|(architecture|development)\.md') || return 0
  fail "${1##*/} is installed, and names what only a clone has: $found"
}

pages=("$root"/docs/*.md)
words=$(cat "${pages[@]}" | wc -w)
((${#pages[@]} <= 13 && words <= 18000)) || fail "the manual has ${#pages[@]} pages and $words words; the limits are 13 and 18000"

check_links "$root/CHANGELOG.md"
for page in "$root/README.md" "${pages[@]}"; do
  check_links "$page"
  [[ $page == */@(README|architecture|development).md ]] || check_stands_alone "$page"
  run_commands "$page"
done
((failures == 0))
