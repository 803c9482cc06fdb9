"""Runs a program, its trace or doctor in an environment, and keeps its output."""

import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agreement import Opinion, Outcome, read_client_files
from commands import CannotCheck, Ran, run
from environments import HEALTHY, SHM_SIZE, Environment, own_shm
from installed import Installed, Workshop
from programs import Program
from traces import Traced, trace
from two_processes import DEADLINE_SECONDS, FAILED

DOCTOR_DEADLINE_SECONDS = 300
MPIRUN_DEADLINE_SECONDS = 20  # It can hang after its ranks have ended.


@dataclass(frozen=True)
class Stage:
    """Copies of the suite and the programs, which any user can read, at a path that LD_PRELOAD can carry."""

    folder: Path
    logs: Path
    prefixes: Sequence[Path]
    clients: dict[str, Installed] = field(default_factory=dict)

    @property
    def suite(self) -> Path:
        return self.folder / "suite"

    @property
    def tool(self) -> str:
        return str(self.suite / "bin/ipc-cts")

    @property
    def workshop(self) -> Workshop:
        return Workshop(self.folder / "programs", self.logs, self.prefixes)

    def fill(self, suite: Path) -> None:
        shutil.copytree(Path(__file__).parent, self.workshop.folder)
        for part in ("libexec/ipc-cts", "lib/ipc-cts", "share/ipc-cts"):
            shutil.copytree(suite / part, self.suite / part)
        (self.suite / "bin").mkdir()
        shutil.copy(suite / "bin/ipc-cts", self.tool)

    def open_to_all(self) -> None:
        subprocess.run(["chmod", "-R", "a+rX", self.folder], check=True)

    def run(self, environment: Environment, name: str, words: Sequence[str], deadline: int) -> Ran:
        return run([*environment.wrapper, *words], self.logs / f"{environment.name}.{name}", deadline, self.folder)

    def try_set_up(self, environment: Environment) -> None:
        """Without this, a wrapper that fails would pass for a client that does."""
        ran = self.run(environment, "set-up", ["true"], DEADLINE_SECONDS)
        if ran.status != 0:
            raise CannotCheck(f"Cannot set up {environment.name}: {ran.complaint}")

    def ask_doctor(self, environment: Environment, variables: Sequence[str]) -> Opinion:
        words = ["env", *variables, self.tool, "doctor", "--format", "json"]
        ran = self.run(environment, ".".join(("doctor", *variables)), words, DOCTOR_DEADLINE_SECONDS)
        try:
            return Opinion.from_json(ran.out, read_client_files(self.suite / "share/ipc-cts/clients"))
        except (ValueError, KeyError, TypeError) as error:
            raise CannotCheck(f"doctor gave no answer in {environment.name}: {error!r}: {ran.complaint}") from error

    def try_program(self, environment: Environment, program: Program, settings: Sequence[str] = ()) -> Outcome:
        sizes = [setting.removeprefix(SHM_SIZE) for setting in settings if setting.startswith(SHM_SIZE)]
        others = [setting for setting in settings if not setting.startswith(SHM_SIZE)]
        flags = [setting for setting in others if setting.startswith("-")]
        if flags and not program.mpirun_options:
            return f"the program has no option {flags[0]}"
        room = own_shm(f"size={sizes[0]}") if sizes else ()
        words = [*room, *self.workshop.command(program, self.clients[program.client], others)]
        deadline = MPIRUN_DEADLINE_SECONDS if program.mpirun_options else DEADLINE_SECONDS + 10
        ran = self.run(environment, program.name + (".with-settings" if settings else ""), words, deadline)
        if ran.status == 0:
            return None
        for line in ran.out.splitlines():
            if line.startswith(FAILED):
                return line.removeprefix(FAILED)
        return signal.Signals(-ran.status).name if ran.status < 0 else ran.complaint

    def trace(self, program: Program) -> Traced:
        words = self.workshop.command(program, self.clients[program.client])
        folder = self.logs / f"trace.{program.name}"
        shutil.rmtree(folder, ignore_errors=True)  # An earlier run's would be judged together with this one.
        options = ["--suppress", str(self.workshop.folder / "suppressions.toml")]
        return trace([*HEALTHY.wrapper, self.tool], words, folder, DEADLINE_SECONDS + 10, options)
