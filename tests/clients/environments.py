"""The situations that a client and doctor are both put in. Each is a command that runs the rest of its arguments."""

import sys
from dataclasses import dataclass
from pathlib import Path

from programs import EVENT, EXPANDABLE, IN_PYTHON, MSCCLPP, NCCL, NCCL_LEGACY, NVSHMEM, NVSHMEM_LEGACY, PROGRAMS, TENSOR
from programs import Program

SHM_SIZE = "--shm-size="  # Docker's flag, which doctor offers as a setting


@dataclass(frozen=True)
class Environment:
    name: str
    title: str
    wrapper: tuple[str, ...] = ()
    # Without these, an environment that reached no client, or a host on which none works, would pass.
    must_fail: tuple[Program, ...] = ()
    must_work: tuple[Program, ...] = ()
    reaches: tuple[Program, ...] = PROGRAMS


def own_shm(options: str, then: str = "true") -> tuple[str, ...]:
    script = f'mount -t tmpfs -o {options} tmpfs /dev/shm && {then} && exec "$@"'
    return ("unshare", "--mount", "--propagation", "private", "sh", "-c", script, "sh")


# Every run gets its own, since NVSHMEM's file there has one name in all jobs, and a run that fails leaves its files.
ROOMY = own_shm("size=4g")
HEALTHY = Environment("healthy", "Healthy", ROOMY, must_work=PROGRAMS)


def environments(suite: Path, programs: Path) -> list[Environment]:
    def injected(fault: str, *must_fail: Program) -> Environment:
        layer = suite / "lib/ipc-cts/fixtures/libipc-cts-faults.so"
        wrapper = (*ROOMY, "env", f"LD_PRELOAD={layer}", f"IPC_CTS_ACTIVE_FAULT={fault}")
        # The other clients' calls bypass a preload.
        return Environment(fault, f"Injected `{fault}`", wrapper, must_fail, reaches=(*IN_PYTHON, MSCCLPP))

    def refused(name: str, call: str, *must_fail: Program) -> Environment:
        wrapper = (*ROOMY, "env", f"CUDA_INJECTION64_PATH={programs / 'refuse_call'}", f"REFUSED_CALL={call}")
        return Environment(name, f"`{call}` refused", wrapper, must_fail)

    seccomp = (*ROOMY, sys.executable, str(programs / "without_pidfd_getfd.py"))
    nobody = (*ROOMY, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "HOME=/nonexistent")
    return [
        HEALTHY,
        Environment("small_shm", "A `/dev/shm` of 64 MiB", own_shm("size=64m"), (NCCL_LEGACY,)),
        Environment("read_only_shm", "A read-only `/dev/shm`", own_shm("ro"), (TENSOR,)),
        Environment("full_shm", "A full `/dev/shm`", own_shm("size=1m", "fallocate -l 1MiB /dev/shm/full"), (TENSOR,)),
        Environment("seccomp", "`pidfd_getfd` refused by seccomp", seccomp, (EXPANDABLE,)),
        Environment("other_user", "An unprivileged user", nobody),
        refused("open_refused", "cuIpcOpenMemHandle", TENSOR, EVENT, NCCL_LEGACY, NVSHMEM_LEGACY, MSCCLPP),
        # If the import is refused instead, NVSHMEM carries on and faults the GPU.
        refused("vmm_export_refused", "cuMemExportToShareableHandle", EXPANDABLE, NCCL, NVSHMEM),
        injected("private_copy", TENSOR, EVENT, MSCCLPP),
        injected("wait_ignored", TENSOR, EXPANDABLE, EVENT),
    ]
