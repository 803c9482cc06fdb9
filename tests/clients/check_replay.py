"""Checks replays, their reproducers and `trace`'s blame on a real GPU. It needs root, nvcc and PyTorch."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
FAULTS = ("private_copy", "reads_all_ones", "shared_copies_dropped", "copy_loses_last_byte", "wait_ignored")
SECONDS_TO_SHRINK = 60
LONGEST_REPRODUCER = 120
LINES_TO_CLEAR_UP_EVENTS = 45


def python(name: str, *words: str) -> list[str]:
    return [sys.executable, "-B", str(HERE / f"{name}.py"), *words]


class Checks:
    def __init__(self, options: argparse.Namespace) -> None:
        self.suite, self.out = options.suite.resolve(), options.out.resolve()
        self.mistakes = str(options.programs.resolve() / "mistakes-static")
        self.jobs, self.only = options.jobs, options.only
        self.failures = 0

    def run(self, log: str, words: Sequence[str | Path], folder: Path | None = None) -> tuple[int, str]:
        ran = subprocess.run(["timeout", "300", *words], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        (self.out / f"{log}.txt").write_text(ran.stdout)
        return ran.returncode, ran.stdout

    def suite_run(self, name: str, command: str, *words: str | Path) -> tuple[int, str]:
        return self.run(name, [self.suite / "bin/ipc-cts", command, "--out", self.out / name, *words])

    def trace(self, name: str, words: Sequence[str]) -> dict[str, Any]:
        if not (self.out / name).exists():
            self.suite_run(name, "trace", "--", *words)
        report: dict[str, Any] = json.loads((self.out / name / "findings.json").read_text())
        return report

    def expect(self, holds: bool, text: str) -> None:
        self.failures += not holds
        print("ok    " if holds else "FAILED", text, flush=True)

    def each(self, names: Sequence[str], check: Callable[[str], None], jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(check, [name for name in names if re.search(self.only, name)]))

    def green(self) -> None:
        """Correct programs are clean, and so are their replays."""
        expandable = ["env", "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"]
        torchrun = [sys.executable, "-B", "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "3"]
        programs = {
            "pytorch_tensor": python("pytorch_tensor"),
            "pytorch_event": python("pytorch_event"),
            "pytorch_queue": python("pytorch_queue"),
            "pytorch_expandable": [*expandable, *python("pytorch_queue", "300")],
            "pytorch_ranks": [*torchrun, str(HERE / "pytorch_ranks.py")],
            "cupy_ranks": ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "3", *python("cupy_ranks")],
            "cuda_core_pool": python("cuda_core_pool"),
            "cache": [self.mistakes, "job", "cache"],
            **{f"generated_{seed}": [self.mistakes, "generated", str(seed), "0"] for seed in range(1, 7)},
        }

        def check(name: str) -> None:
            verdict = self.trace(name, programs[name])["verdict"]
            code, output = self.suite_run(f"{name}.replay", "run", "--replay", self.out / name)
            summary = re.search(r"^replay\.\w+: (.*)", output, re.MULTILINE)
            self.expect(verdict == "clean" and code == 0, f"{name}: {verdict}, exit {code}. {summary[1] if summary else output}")

        self.each(list(programs), check, self.jobs)

    def faults(self) -> None:
        """Each makes PyTorch's replay red, and shrinks to a short program that fails only with it. They are timed alone."""
        self.trace("pytorch_tensor", python("pytorch_tensor"))
        layer = self.suite / "lib/ipc-cts/fixtures/libipc-cts-faults.so"

        def check(fault: str) -> None:
            red, _ = self.suite_run(fault, "run", "--replay", self.out / "pytorch_tensor", "--fault", fault)
            began, bug = time.monotonic(), self.out / f"{fault}.bug"
            shrunk, said = self.suite_run(bug.name, "report", self.out / fault, "replay.pytorch_tensor", "--shrink")
            seconds = time.monotonic() - began
            if red != 1 or shrunk != 0:
                return self.expect(False, f"{fault}: the replay exits {red}, and the report {shrunk}. {said}")
            text = (bug / "repro.cu").read_text()
            self.run(f"{fault}.build", ["sh", "-c", text.partition(" && ")[0].removeprefix("// ")], bug)
            with_it, _ = self.run(f"{fault}.with", ["env", f"LD_PRELOAD={layer}", f"IPC_CTS_ACTIVE_FAULT={fault}", bug / "repro"])
            without, _ = self.run(f"{fault}.without", [bug / "repro"])
            lines = text.count("\n")
            longest = LONGEST_REPRODUCER + (LINES_TO_CLEAR_UP_EVENTS if "leave_no_files" in text else 0)
            holds = seconds <= SECONDS_TO_SHRINK and lines <= longest and (with_it, without) == (1, 0)
            self.expect(holds, f"{fault}: {lines} lines in {seconds:.0f} s; exits {with_it} with it and {without} without")

        self.each(FAULTS, check, 1)

    def blame(self) -> None:
        """A difference that breaks sharing is put down to the environment, with its own remedy and no other."""
        os.umask(0)  # One process is another user.
        jobs = {"apart_shm": "private_shm", "apart_pids": "equal_pids", "apart_user": "other_user"}

        def check(name: str) -> None:
            findings = self.trace(name, [self.mistakes, "job", name])["findings"]
            found = {(one["blame"], one.get("advice", {}).get("name")) for one in findings if one["severity"] != "note"}
            self.expect(found == {("environment", jobs[name])}, f"{name}: {found}")

        def check_deviation(name: str) -> None:
            found = [(one["blame"], one.get("deviation")) for one in self.trace(name, [self.mistakes, "job", name])["findings"]]
            self.expect(found == [("platform", "small-handle-reused")], f"{name}: {found}")

        self.each(list(jobs), check, self.jobs)
        self.each(["reused_address"], check_deviation, 1)


def main() -> int:
    parts = ["green", "faults", "blame"]
    parser = argparse.ArgumentParser(prog="check-replay", description=__doc__)
    parser.add_argument("part", nargs="*", help=f"of {', '.join(parts)} (all)")
    parser.add_argument("--suite", type=Path, default=HERE.parents[1] / "build", help="a built or installed tree")
    parser.add_argument("--programs", type=Path, default=HERE.parents[1] / "build/tests", help="the folder of `mistakes`")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the traces and the runs")
    parser.add_argument("--jobs", type=int, default=4, help="programs at a time")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the programs and faults that match")
    options = parser.parse_args()
    if unknown := set(options.part) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    options.out.mkdir(parents=True)
    checks = Checks(options)
    for part in options.part or parts:
        getattr(checks, part)()
    return 1 if checks.failures else 0


if __name__ == "__main__":
    sys.exit(main())
