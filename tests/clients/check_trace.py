"""Checks `ipc-cts trace` on a real GPU. It exits 1 if a mistake is missed, or if a correct program is blamed."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from commands import run
from installed import MPIRUN_OPTIONS
from traces import NO_EFFECT, Traced, trace

HERE = Path(__file__).resolve().parent
BROKEN_BY_CASES = HERE.parent / "data/rules-that-cases-break.txt"
DEADLINE_SECONDS = 400
Item = TypeVar("Item")


def comparable(traced: Traced) -> list[list[tuple[int, ...]]]:
    """Each process's calls that have an object. Only CUPTI's capture asks the driver for the size of an import."""
    return sorted(
        [
            (call.kind, 0 if call.kind in (105, 110) else call.size, call.offset, call.flags, call.result)
            for call in calls
            if (call.target or call.stream or call.kind >= 50) and call.result != NO_EFFECT
        ]
        for calls in traced.processes()
    )


def what_others_say(logged: str, sanitized: str) -> tuple[str, str, str]:
    """The program, compute-sanitizer and CUDA_LOG_FILE. Every CUDA program logs that it has no context yet."""
    failure = re.search(r"^(?:program|FAILED): (.*)", logged, re.MULTILINE)
    reports = re.findall(r"^========= (?!COMPUTE|ERROR SUMMARY|Target application)(\w.*)", sanitized, re.MULTILINE)
    only_codes = all(report.startswith("Program hit") for report in reports)
    return (
        "nothing" if failure is None else "wrong data" if "wrong data" in failure.group(1) else "an error code",
        "nothing" if not reports else "that code" if only_codes else "a bad access",
        "a message" if re.search(r"\[CUDA\]\[E\] (?!Returning |No CUDA context)", logged) else "nothing",
    )


class Checks:
    def __init__(self, suite: Path, programs: Path, out: Path, jobs: int, only: str) -> None:
        self.suite, self.programs, self.out, self.jobs, self.only = suite, programs, out, jobs, only
        self.program = str(suite / "bin/ipc-cts")
        self.checked = self.failures = 0

    def output_of(self, name: str, words: Sequence[str]) -> str:
        ran = run(words, self.out / name, DEADLINE_SECONDS)
        return ran.out + ran.err

    def trace(self, name: str, words: Sequence[str], options: Sequence[str] = (), launcher: Sequence[str] = ()) -> Traced:
        return trace([*launcher, self.program], words, self.out / name, DEADLINE_SECONDS, options)

    def expect(self, holds: bool, name: str, traced: Traced) -> None:
        if not holds:
            self.failures += 1
            print(f"FAILED {name}: exit {traced.code}, {traced.report['verdict']}, {sorted(traced.rules)}", flush=True)

    def each(self, items: Iterable[Item], check: Callable[[Item], None]) -> None:
        with ThreadPoolExecutor(self.jobs) as pool:
            self.checked += len(list(pool.map(check, [item for item in items if re.search(self.only, str(item))])))

    def listed(self, words: Sequence[str]) -> list[tuple[list[str], str, str]]:
        rows = [line.split() for line in subprocess.check_output(words, text=True).splitlines()]
        return [([*words, name], rule, machine) for name, rule, machine in rows if machine in ("single", "gpu")]

    def all_mistakes(self) -> list[tuple[list[str], str, str]]:
        python = [sys.executable, "-B", str(HERE / "python_mistakes.py")]
        return self.listed(python) + self.listed([str(self.programs / "mistakes-static")])

    def mistakes(self) -> None:
        """Each is found, with its line, and its twin is clean."""

        def check(row: tuple[list[str], str, str]) -> None:
            words, rule, _ = row
            wrong = self.trace(f"{words[-1]}.wrong", ["env", "BUSY=1", *words, "wrong"])
            calls = [call for finding in wrong.report["findings"] if finding["rule"] == rule for call in finding["calls"]]
            self.expect(any("mistakes" in call.get("file", "") or "tests/" in call.get("file", "") for call in calls), words[-1], wrong)
            right = self.trace(f"{words[-1]}.right", ["env", "BUSY=1", *words, "right"])
            self.expect(right.is_clean and rule not in right.rules, f"the twin of {words[-1]}", right)

        self.each(self.all_mistakes(), check)

    def table(self) -> None:
        """Prints what the program, compute-sanitizer, CUDA_LOG_FILE and `trace` each say of a mistake."""

        def show(row: tuple[list[str], str, str]) -> None:
            words, rule, _ = row
            name, command = words[-1], ["env", "BUSY=1", *words, "wrong"]
            traced = self.trace(f"{name}.table", command)
            severities = [finding["severity"] for finding in traced.report["findings"] if finding["rule"] == rule]
            sanitized = self.output_of(f"{name}.sanitizer", ["timeout", "-s", "KILL", "60", "compute-sanitizer", "--target-processes", "all", *command])
            logged = self.output_of(f"{name}.log", ["env", "CUDA_LOG_FILE=stderr", *command])
            found = f"{severities[0]} `{rule}`" if severities else "nothing"
            print(f"| `{name}` | {' | '.join(what_others_say(logged, sanitized))} | {found} |", flush=True)

        self.each(self.all_mistakes(), show)

    def agreement(self) -> None:
        """CUPTI and the simulator's preload log the same calls of a correct program, and blame a wrong one alike."""

        def check(words: list[str]) -> None:
            name = ".".join(words[1:])
            real = self.trace(f"{name}.cupti", words)
            simulated = self.trace(f"{name}.simulated", words, ["--sim", "single"])
            self.expect(real.blamed == simulated.blamed, f"{name}, which simulated gives {simulated.blamed}", real)
            logs = [comparable(real), comparable(simulated)]
            self.expect(words[-1] == "wrong" or (logs[0] == logs[1] and any(logs[0])), f"the logs of {name}", real)

        program = str(self.programs / "mistakes")
        rows = [words for words, _, machine in self.listed([program]) if machine == "single"]
        self.each([[*words, way] for words in rows for way in ("wrong", "right")], check)

    def generated(self) -> None:
        """Legal programs are clean, and each change to one breaks the rule that it should."""

        def check(row: tuple[list[str], str]) -> None:
            words, rule = row
            traced = self.trace(".".join(words[1:]), words)
            self.expect(rule in traced.blamed if rule else traced.is_clean, " ".join(words[1:]), traced)

        rows = []
        for seed in range(1, 4):
            words = [str(self.programs / "mistakes-static"), "generated", str(seed)]
            rules = ["", *subprocess.check_output([*words, "-1"], text=True).split()]
            rows += [([*words, str(change)], rule) for change, rule in enumerate(rules)]
        self.each(rows, check)

    def cases(self) -> None:
        """A case breaks only the rules that it means to."""
        lines = [line.split() for line in BROKEN_BY_CASES.read_text().splitlines() if line and not line.startswith("#")]
        allowed = {words[0]: set(words[1:]) for words in lines}

        def check(name: str) -> None:
            traced = self.trace(name, [self.program, "run", name, "--out", str(self.out / f"{name}.run")])
            self.expect(traced.blamed <= allowed.get(name, set()) and not traced.report.get("incomplete", True), name, traced)

        cases = json.loads((self.suite / "share/ipc-cts/cases.json").read_text())["cases"]
        # Those of the full profile take gigabytes, which is too much for several at once.
        names = [case["id"] for case in cases if not case["disruptive"] and case["profile"] != "full"]
        os.umask(0)  # One case runs as another user.
        self.each([name for name in names if name != "memory.open_close_cycles"], check)
        self.each(["memory.open_close_cycles"], check)  # Beside others it misses its deadline.

    def explore(self) -> None:
        """A million steps of legal programs."""

        def check(seed: int) -> None:
            name = f"explore.{seed}"
            words = [self.program, "explore", "--seed", str(seed), "--steps", "250000", "--timeout", "60"]
            traced = self.trace(name, [*words, "--out", str(self.out / f"{name}.run")])
            self.expect(traced.is_clean, name, traced)

        self.each(range(1, 5), check)

    def clients(self) -> None:
        """Correct programs on real libraries are clean, and their ranks are labelled. check-clients has more."""

        def python(name: str, *variables: str) -> list[str]:
            return ["env", *variables, sys.executable, "-B", str(HERE / f"{name}.py")]

        expandable = "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"
        torchrun = [sys.executable, "-B", "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "3"]
        programs = {
            "pytorch_queue": python("pytorch_queue"),
            "pytorch_queue_expandable": [*python("pytorch_queue", expandable), "300"],
            "pytorch_torchrun": [*torchrun, str(HERE / "pytorch_ranks.py")],
            "cupy_mpirun": python("cupy_ranks"),
            "numba_array": python("numba_array"),
        }

        def check(name: str) -> None:
            launcher = ["mpirun", *MPIRUN_OPTIONS, "-np", "3"] if name == "cupy_mpirun" else []
            traced = self.trace(name, programs[name], launcher=launcher)
            ranks = {process["rank"] for process in traced.report.get("processes", [])}
            has_ranks = not name.endswith("run") or ranks == {0, 1, 2}
            self.expect(traced.is_clean and traced.report["shared_buffers"] > 0 and has_ranks, name, traced)

        self.each(programs, check)

    def other_tools(self) -> None:
        """A process that is not traced, and a profiler that is left blind, are both said."""
        ones = "import time, torch; torch.ones(1, device='cuda'); time.sleep(1)"
        hidden = self.trace("hidden", ["env", "-u", "CUDA_INJECTION64_PATH", sys.executable, "-c", ones])
        self.expect(hidden.code == 2 and "used CUDA and was not traced" in hidden.output, "a hidden process", hidden)
        fork = "import os, time, torch; torch.ones(1, device='cuda'); os.fork() and os.wait() or time.sleep(1); os._exit(0)"
        forked = self.trace("forked", [sys.executable, "-c", fork])
        self.expect(forked.is_clean, "a forked child that makes no call", forked)
        profiled = f"import torch\nwith torch.profiler.profile(): pass\n{ones}"
        first = self.trace("profiled", [sys.executable, "-c", profiled])
        self.expect("CUPTI" in str(first.report.get("incomplete")) + str(first.report.get("remarks")), "a profiler", first)
        holder = "import ctypes, torch; cupti = ctypes.CDLL(f'libcupti.so.{torch.version.cuda[:2]}'); "
        holder += "cupti.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), ctypes.CDLL(None).getpid, None); "
        held = self.trace("held", [sys.executable, "-c", holder + ones])
        self.expect(held.code == 2 and "holds CUPTI" in held.output, "another subscriber", held)


def main() -> int:
    parts = ["mistakes", "agreement", "generated", "cases", "explore", "clients", "other_tools"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", help=f"of {', '.join(parts)} (all of these), and table")
    parser.add_argument("--suite", type=Path, default=HERE.parents[1] / "build", help="a built or installed tree")
    parser.add_argument("--programs", type=Path, default=HERE.parents[1] / "build/tests", help="the folder of `mistakes`")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the traces")
    parser.add_argument("--jobs", type=int, default=4, help="programs at a time")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the programs that match")
    options = parser.parse_args()
    if unknown := set(options.part) - {*parts, "table"}:
        parser.error(f"there is no part {unknown.pop()}")
    options.out.mkdir(parents=True)
    checks = Checks(options.suite.resolve(), options.programs.resolve(), options.out.resolve(), options.jobs, options.only)
    for part in options.part or parts:
        getattr(checks, part)()
        print(f"{part}: done. So far {checks.checked} programs, with {checks.failures} failures", flush=True)
    return 1 if checks.failures else 0


if __name__ == "__main__":
    sys.exit(main())
