#!/usr/bin/env bash
# recipes/slurm-prolog against a real Slurm, with simulated nodes on loopback. Then the other recipes' rules.
# Usage: prolog_test.sh BUILD_FOLDER
set -euo pipefail
# shellcheck source=tests/scripts/slurm_cluster.sh
source "$(dirname "$0")/slurm_cluster.sh"

cp suite/share/ipc-cts/machines/pxb-4-acs.toml n2.toml
# Edited as its comment tells an administrator to, and with stand-ins for the system's log and the driver's files.
edited_prolog() {
  sed -e "s|^ipc_cts=.*|ipc_cts=$scratch/${1:-suite/bin/ipc-cts}|" -e "s|^scontrol=.*|scontrol=$(command -v scontrol)|" \
    -e "s|^options=.*|options=(--sim $scratch/\$SLURMD_NODENAME.toml)|" -e "s|^seconds=.*|seconds=${2:-240}|" \
    -e "s|^gpu_facts=.*|gpu_facts=$scratch/gpus; logger() { echo \"\$*\" >>$scratch/logged; }|" \
    suite/share/ipc-cts/recipes/slurm-prolog >prolog
  chmod +x prolog
  rm -f logged ran-on-*
}
edited_prolog
sed -i -e 's/^GresTypes=.*/GresTypes=gpu,shard/' -e '/^NodeName=n4 /s/$/,shard:8/' slurm.conf
echo "NodeName=n4 Name=shard Count=8" >>gres.conf
start_slurm "Prolog=$scratch/prolog" PrologFlags=Alloc PrologEpilogTimeout=300

# run_job NODE [SBATCH_OPTION...]. A job whose prolog fails would otherwise be held, and never end.
run_job() {
  sbatch --wait --no-requeue --nodelist="$1" --mem=100 --output=/dev/null "${@:2}" --wrap "touch ran-on-$1" >output 2>&1 || true
}
reason_of() { sinfo --noheader --nodes="$1" --states=drain --format=%E; }

echo "A healthy node runs its job"
run_job n1 --gres=gpu:4
[[ -e ran-on-n1 && -z $(reason_of n1) ]] || fail "the healthy node did not run its job: $(reason_of n1)"

echo "A job with no GPU is not checked"
run_job n2
[[ -e ran-on-n2 && -z $(reason_of n2) ]] || fail "a job with no GPU did not run: $(reason_of n2)"
rm ran-on-n2

echo "A node that loses data is drained"
run_job n2 --gres=gpu:4
[[ ! -e ran-on-n2 ]] || fail "the job ran on the broken node"
expect_exit 1 suite/bin/ipc-cts doctor --format line --sim "$scratch/n2.toml"
expect_lines output "^broken: "
[[ $(reason_of n2) == "$(<output)" ]] || fail "the reason is '$(reason_of n2)'"
reason_of n2

# expect_unchecked NODE REGEX
expect_unchecked() {
  [[ -e ran-on-$1 && -z $(reason_of "$1") ]] || fail "the job did not run: $(reason_of "$1")"
  expect_lines logged "$2"
  rm logged "ran-on-$1"
}

echo "A GPU that is busy is logged, and its job starts"
printf 'format = 1\nlinks = ["X"]\nailment = "exclusive"\n' >n3.toml
run_job n3 --gres=gpu:1
expect_unchecked n3 "unknown: .*exclusive"
printf 'format = 1\nlinks = ["X"]\nmemory_mib = 700\ncontext_mib = 500\n' >n3.toml
run_job n3 --gres=gpu:1
expect_unchecked n3 "unknown: .*could not create.*; see its mode and users"

echo "So is a job that shares its GPU, however broken the node"
cp n2.toml n4.toml
run_job n4 --gres=shard:1
expect_unchecked n4 "shares its GPUs"

echo "So is a doctor that is missing, or that passes the deadline"
edited_prolog nowhere
run_job n3 --gres=gpu:1
expect_unchecked n3 "status 127"
printf '#!/bin/sh\nexec sleep 60\n' >slow
chmod +x slow
edited_prolog slow 1
run_job n3 --gres=gpu:1
expect_unchecked n3 "status 124"

echo "Slurm's numbers follow the device files, whatever the order of the bus"
for minor in 0 1 2 3; do
  mkdir -p "gpus/0000:8$((3 - minor)):00.0"
  printf 'Model: \t\t Fake\nGPU UUID: \t GPU-abc%s\nDevice Minor: \t %s\n' "$minor" "$minor" >"gpus/0000:8$((3 - minor)):00.0/information"
done
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "unknown: $CUDA_VISIBLE_DEVICES"\nexit 2\n' >shows
chmod +x shows
edited_prolog shows
run_job n3 --gres=gpu:2
expect_unchecked n3 "unknown: GPU-abc0,GPU-abc1$"
rm -r gpus

echo "A node on which CUDA does not start is drained"
edited_prolog
printf 'format = 1\nlinks = ["X"]\nstart_error = 802\n' >n3.toml
run_job n3 --gres=gpu:1
[[ ! -e ran-on-n3 && $(reason_of n3) == "unknown: "*"CUDA does not start"* ]] || fail "the reason is '$(reason_of n3)'"

echo "NHC's check holds to the same rule"
die() { echo "$2" >died; }
logger() { echo "$*" >logged; }
# shellcheck source=recipes/ipc_cts.nhc
source suite/share/ipc-cts/recipes/ipc_cts.nhc
export IPC_CTS_PROGRAM=$scratch/suite/bin/ipc-cts ONLINE_NODE=node-mark-online
IPC_CTS_PROGRAM=true expect_exit 0 check_ipc_cts
[[ $ONLINE_NODE == node-mark-online ]] || fail "NHC would not return a healthy node to service"
expect_exit 1 check_ipc_cts --sim n3.toml
expect_lines died "CUDA does not start"
printf 'format = 1\nlinks = ["X"]\nailment = "exclusive"\n' >n3.toml
expect_exit 0 check_ipc_cts --sim n3.toml
expect_lines logged "not checked: unknown"
[[ $ONLINE_NODE == : ]] || fail "NHC would return an unchecked node to service"

echo "node-problem-detector does not call a node healthy before doctor has answered"
expect_lines suite/share/ipc-cts/recipes/node-problem-detector.json '"skip_initial_status": true'

echo "The init container lets the work start only if doctor found nothing, or could not tell"
init_command=$(sed -n 's/^ *command: \[sh, -c, "\(.*\)"\]$/\1/p' suite/share/ipc-cts/recipes/init-container.yaml)
mkdir image
init_container() { PATH=$scratch/image /bin/sh -c "$init_command"; }
# image_runs COMMAND: what the image has for ipc-cts
image_runs() {
  printf '#!/bin/sh\n%s\n' "$1" >image/ipc-cts
  chmod +x image/ipc-cts
}
expect_exit 127 init_container
image_runs "exec suite/bin/ipc-cts \"\$@\" --sim n3.toml"
expect_exit 0 init_container
expect_lines output "^unknown: .*exclusive" # and not a wrong option
for status in 0 1 137; do
  image_runs "exit $status"
  expect_exit "$status" init_container
done
