#!/usr/bin/env bash
# ctest_scripts/certify-fleet against a real Slurm, with four simulated nodes on loopback.
# Usage: slurm_test.sh BUILD_FOLDER
set -euo pipefail
# shellcheck source=tests/scripts/slurm_cluster.sh
source "$(dirname "$0")/slurm_cluster.sh"

# A small edition, since the fleet is what is tested.
sed -i -E '/^"/ { /^"(memory.both_ways|copy.peer_delivery|event.query)"/!d }' suite/share/ipc-cts/required-cases.toml
cp suite/share/ipc-cts/machines/pxb-4-acs.toml n3.toml
# As a site's control groups do, this hides the GPUs that a step was not given.
cat >confine <<'SCRIPT'
#!/bin/sh
echo "export CUDA_VISIBLE_DEVICES=${SLURM_STEP_GPUS:--1}"
SCRIPT
chmod +x confine
start_slurm MessageTimeout=3 "TaskProlog=$scratch/confine"
fleet=("$scratch/suite/bin/ipc-cts-certify-fleet" --sim "$scratch/%n.toml" --deadline 120)

# Each of these nodes was tested with this many GPUs.
expect_gpus() {
  local node
  for node in "${@:3}"; do
    suite/bin/ipc-cts verify "$1/$node" >verified 2>&1 || true
    expect_lines verified "^  - $2 of 4 GPUs tested"
  done
}

echo "A number of GPUs for the whole job"
expect_exit 1 "${fleet[@]}" --out by-gpus -- --gpus=16 --immediate=20
expect_gpus by-gpus 4 n1 n2 n3 n4

echo "Whole nodes, with no word about GPUs"
expect_exit 1 "${fleet[@]}" --out whole -- --nodelist=n1,n2 --immediate=20
expect_gpus whole 4 n1 n2

echo "A job with more GPUs on one node than on another"
expect_exit 1 salloc --nodelist=n1,n2 --gpus=7 --mem=100 --immediate=20 "${fleet[@]}" --out uneven
expect_lines output "platform/gpus: (3  =>  4|4  =>  3)"

echo "Inside a step that holds all of its job, with a task on each node"
expect_exit 1 salloc --nodelist=n1,n2 --gpus-per-node=2 --mem=100 --immediate=20 srun "${fleet[@]}" --out in-step
expect_gpus in-step 2 n1 n2
! grep -q "not empty" output || fail "every task ran the script"

echo "One node, on which the suite cannot start"
expect_exit 1 "${fleet[@]}" --out alone --sim no-such-machine --fail-slow -- --nodelist=n1 --immediate=20
expect_lines alone/nodes.txt "^n1: NEVER REPORTED: ipc-cts: .*no-such-machine"

echo "A trace for each task, in one folder"
cp "$1/tests/mistakes" .
expect_exit 1 srun --nodelist=n1,n2 --ntasks=2 --gpus-per-node=1 --mem=100 --immediate=20 \
  suite/bin/ipc-cts trace --sim single --out traced -- ./mistakes free_while_open wrong
expect_exit 1 suite/bin/ipc-cts judge traced
expect_lines output "^error free.while_imported: .*2 times" "rank [01], pid" "^1 mistake in 4 processes"

echo "No nodes to be had"
expect_exit 2 "${fleet[@]}" --out other -- --nodes=9 --immediate=1

echo "Whole nodes, of which one loses data and one is dead"
# The controller still takes this node for healthy, and hands it out.
kill -KILL "$(<n4.pid)"
expect_exit 1 "${fleet[@]}" --out "the fleet" --require gpus=4,peers=all -- --nodes=4 --immediate=20
expect_gpus "the fleet" 4 n1 n2 n3
expect_lines output "^Baseline \(2 runs\): n1, n2" "^Odd \(1 run\): n3" "^No results from n4" \
  "^NODE +VERDICT +PAIR +CAUSE +STEP$" "^n4 +never reported" "^n3 +denied +[0-3]->[0-3],.* ACS" "^n1 +denied +the run was simulated"
expect_lines "the fleet/nodes.txt" "^n4: NEVER REPORTED" "^n1: DENIED" "^    - the run was simulated, on the machine n1.toml" \
  "^    - copy.peer_delivery .*: fail"
expect_lines "the fleet/comparison.txt" "^DIFFERENT"
[[ $(scontrol --oneliner show job | tail -n 1) == *" NumCPUs=8 "* ]] || fail "the nodes were not whole"
cat output
