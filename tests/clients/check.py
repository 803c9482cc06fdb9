"""Runs real clients and `ipc-cts doctor` in the same environments, and traces the clients.

It fails if doctor was wrong about one, or if one makes a sharing call that its file does not list.
It needs root, a GPU, nvcc, CUPTI, Python 3.11 or later, a built tree and the clients:
see the top of tests/clients/check.py.
Exits 0 if all agree, 1 if not, and 2 if it could not check, or not every client.
"""

# To get the clients:
#   pip install torch cuda-core cuda-bindings nvidia-nvshmem-cu13
#   micromamba create -p /opt/clients -c conda-forge 'nccl>=2.30' ucx openmpi
# MSCCL++ is built from its source, at the revision in its file. Before 2.30, NCCL refuses two ranks on one GPU.
# When it passes with a new version of a client, put that in `checked_by_running` in the client's file.
# vLLM, SGLang, DeepEP and Mooncake share only between GPUs. LMCache and Triton would fit on one, and have no program yet.

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from agreement import Trial, about_trace, disagreements
from commands import CannotCheck
from environments import HEALTHY, environments
from programs import CLIENTS, Program
from running import Stage
from table import calls_table, outcomes_table

# Each is two processes with a context. With many more, a reader could be late enough to hide a missing wait.
PROGRAMS_AT_ONCE = 4
Item = TypeVar("Item")
Result = TypeVar("Result")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="check-clients", description=__doc__)
    build = Path(__file__).resolve().parent.parent.parent / "build"
    parser.add_argument("--suite", type=Path, default=build, metavar="DIR", help="a built or installed tree (build)")
    parser.add_argument("--prefix", type=Path, action="append", default=[], metavar="DIR", help="where clients are")
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep every output and trace in this folder")
    parser.add_argument("--without-doctor", action="store_true", help="only run the clients")
    parser.add_argument("--client", action="append", choices=CLIENTS, metavar="NAME", help="of " + ", ".join(CLIENTS))
    names = [environment.name for environment in environments(Path(), Path())]
    parser.add_argument("--only", action="append", choices=names, metavar="NAME", help="of " + ", ".join(names))
    return parser.parse_args()


def each(items: Iterable[Item], work: Callable[[Item], Result]) -> dict[Item, Result]:
    pool = ThreadPoolExecutor(PROGRAMS_AT_ONCE)
    try:
        jobs = {item: pool.submit(work, item) for item in items}
        return {item: job.result() for item, job in jobs.items()}
    finally:
        pool.shutdown(cancel_futures=True)


def find_clients(stage: Stage, names: Sequence[str]) -> dict[str, str]:
    """Gives a line for each."""

    def find(name: str) -> str:
        try:
            stage.clients[name] = stage.workshop.find(name)
        except CannotCheck as error:
            return f"NOT CHECKED: {name}: {error}"
        return f"Ran {name} {stage.clients[name].version}"

    return each(names, find)


def run_trial(stage: Stage, trial: Trial, programs: Sequence[Program], has_doctor: bool) -> None:
    environment = trial.environment

    def run_one(program: Program) -> None:
        trial.outcomes[program] = stage.try_program(environment, program)
        # Also where it worked, since a setting must not break what works.
        if settings := trial.settings_for(program):
            trial.with_settings[program] = stage.try_program(environment, program, settings)
        print(f"{environment.name}: {program.title}: {trial.outcomes[program] or 'works'}", file=sys.stderr)

    stage.try_set_up(environment)
    # Before the clients, since doctor weighs the GPU's readings.
    if has_doctor:
        said = each({program.variables for program in programs}, lambda one: stage.ask_doctor(environment, one))
        trial.opinions = {program: said[program.variables] for program in programs}
    trial.outcomes = dict.fromkeys(programs, "not run")  # which fixes their order
    each(programs, run_one)


def check(options: argparse.Namespace, scratch: Path) -> int:
    stage = Stage(scratch, (options.logs or scratch / "logs").resolve(), options.prefix)
    stage.logs.mkdir(parents=True, exist_ok=True)
    stage.fill(options.suite)
    found = find_clients(stage, list(dict.fromkeys(options.client or CLIENTS)))
    if not stage.clients:
        raise CannotCheck("\n".join(found.values()))
    stage.workshop.build_refusal()
    stage.open_to_all()

    trials, problems, traces = [], [], {}
    for environment in environments(stage.suite, stage.workshop.folder):
        programs = [program for program in environment.reaches if program.client in stage.clients]
        if not programs or (options.only and environment.name not in options.only):
            continue
        trial = Trial(environment)
        trials.append(trial)
        run_trial(stage, trial, programs, not options.without_doctor)
        problems += [f"{environment.name}: {problem}" for problem in disagreements(trial)]
        if environment is HEALTHY and trial.opinions:
            traces = each(programs, stage.trace)
            for program, traced in traces.items():
                problems += about_trace(program, trial.opinions[program].clients[program.client], traced)
    if not trials:
        raise CannotCheck("No such environment reaches these clients.")

    print(outcomes_table(trials), calls_table(traces), "\n".join(found.values()), sep="\n\n", end="\n\n")
    for problem in problems:
        print("WRONG:", problem)
    if problems:
        return 1
    print("Those that ran did as expected.", "doctor was not run." if options.without_doctor else "doctor agrees.")
    print("Their files list all their sharing calls." if traces else "None was traced.")
    return 0 if len(stage.clients) == len(found) else 2


def main() -> int:
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory(prefix="ipc-cts-clients-", dir="/tmp") as scratch:
            return check(options, Path(scratch))
    except (CannotCheck, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
