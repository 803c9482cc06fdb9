#!/usr/bin/env bash
# ctest_scripts/certify-fleet against a real Slurm, with four simulated nodes on loopback.
# Usage: slurm_test.sh BUILD_FOLDER
set -euo pipefail

if ! command -v slurmctld slurmd >/dev/null || ((EUID != 0)); then
  echo "Skipped: this needs root, and Slurm's daemons."
  exit 77
fi
# Its own network and processes, so that no port is taken and no daemon outlives the test.
if [[ ${2:-} != inside ]]; then
  unshare --net --pid --fork --mount-proc true || exit 77
  exec unshare --net --uts --pid --fork --mount-proc --kill-child bash "$0" "$1" inside
fi
ip link set lo up
# Slurm resolves names only on a machine that has some address besides the loopback one.
ip address add 192.0.2.1/32 dev lo
hostname localhost

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/suite" >/dev/null
cd "$scratch"
# A small edition, since the fleet is what is tested.
sed -i -E '/^"/ { /^"(memory.both_ways|copy.ipc_delivery|copy.peer_delivery|event.query)"/!d }' suite/share/ipc-cts/required-cases.toml
unset "${!SLURM_@}"
export SLURM_CONF="$scratch/slurm.conf"
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
MessageTimeout=3
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool-%n
SlurmctldPidFile=$scratch/controller.pid
SlurmdPidFile=$scratch/%n.pid
SlurmctldLogFile=$scratch/controller.log
SlurmdLogFile=$scratch/%n.log
NodeName=n[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=2
PartitionName=all Nodes=n[1-4] Default=YES State=UP
CONF
mkdir state spool-n{1..4}
for node in n1 n2 n3 n4; do printf 'format = 1\nlinks = ["X PXB", "PXB X"]\n' >"$node.toml"; done
printf 'loses_writes_between = [[0, 1]]\n' >>n3.toml

fail() {
  echo "FAILED: $1"
  tail -n 60 output ./*.log
  exit 1
}

slurmctld
for node in n1 n2 n3 n4; do slurmd -N "$node"; done
while [[ $(sinfo --noheader --states=idle --format=%D) != 4 ]] && ((SECONDS < 60)); do sleep 0.2; done
# The controller still takes this node for healthy, and hands it out.
kill -KILL "$(<n4.pid)"

status=0
suite/bin/ipc-cts-certify-fleet --out "the fleet" --require gpus=2,peers=all --sim "$scratch/%n.toml" --deadline 300 \
  -- --nodes=4 --immediate=20 >output 2>&1 </dev/null || status=$?
((status == 1)) || fail "the exit code is $status"
for line in "Baseline (2 runs): n1, n2" "Odd (1 run): n3" "No results from n4" "n4: NEVER REPORTED" "n1: DENIED" \
  "the run was simulated, on the machine n1.toml" "fail: untouched poison"; do
  grep -qF "$line" output || fail "the output lacks '$line'"
done
scontrol show job | grep -qE 'NumCPUs=8 .*' || fail "the nodes were not whole"

status=0
suite/bin/ipc-cts-certify-fleet --out other -- --nodes=9 --immediate=1 >>output 2>&1 </dev/null || status=$?
((status == 2)) || fail "with no nodes to be had, the exit code is $status"
cat output
