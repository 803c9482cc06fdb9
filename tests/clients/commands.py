"""Runs a command with a deadline, and keeps its output."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class CannotCheck(Exception):
    pass


@dataclass(frozen=True)
class Ran:
    status: int  # negative for a signal
    out: str
    err: str

    @property
    def complaint(self) -> str:
        """The first line that speaks of an error, or else the last."""
        lines = self.err.replace("\0", "").strip().splitlines() or [f"status {self.status}"]
        return next((line for line in lines if "error" in line.lower()), lines[-1]).strip()


def run(words: Sequence[str], log: Path, deadline: int, folder: Path | None = None) -> Ran:
    """Writes LOG.out and LOG.err. Nothing in its process group outlives it."""
    out, err = Path(f"{log}.out"), Path(f"{log}.err")
    with out.open("w") as to_out, err.open("w") as to_err:
        process = subprocess.Popen(
            words, cwd=folder, stdin=subprocess.DEVNULL, stdout=to_out, stderr=to_err, start_new_session=True
        )
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(deadline)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return Ran(process.wait(), out.read_text(errors="replace"), err.read_text(errors="replace"))
