"""Runs `ipc-cts trace`, and reads what it wrote. capture/log_format.hpp describes the logs."""

import json
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from commands import run

HEADER_BYTES, HEAD_WORDS, FIELDS, SIZE_FIELD = 248, 5, 14, 4
NAME_KIND, FIRST_CALL_KIND = 1, 20
NO_EFFECT = 600


@dataclass(frozen=True)
class Call:
    function: str
    kind: int = 0
    result: int = 0
    target: int = 0
    other: int = 0
    stream: int = 0
    size: int = 0
    offset: int = 0
    flags: int = 0
    handle_type: int = 0
    gpu: int = 0


def calls_in(log: Path) -> Iterator[Call]:
    """A call that gives something comes twice, the second time with what it gave."""
    data = log.read_bytes()[HEADER_BYTES:]
    words = struct.unpack(f"<{len(data) // 8}Q", data)
    names = [""]
    at = 0
    while at < len(words) and words[at] != 0:
        kind, end = words[at] >> 48, at + (words[at] >> 32 & 0xFFFF)
        function, present = words[at + 4] & 0xFFFFFFFF, words[at + 4] >> 32 & 0xFFFF
        values = iter(words[at + HEAD_WORDS : end])
        fields = [next(values) if present >> bit & 1 else 0 for bit in range(FIELDS)]
        if kind == NAME_KIND:
            start = 8 * (at + HEAD_WORDS + present.bit_count())
            names.append(data[start : start + fields[SIZE_FIELD]].decode(errors="replace"))
        elif kind >= FIRST_CALL_KIND:
            yield Call(names[function], kind, words[at + 1] >> 16, *fields[1:9])
        at = end


@dataclass(frozen=True)
class Traced:
    code: int
    output: str
    report: dict[str, Any]
    folder: Path

    @property
    def rules(self) -> set[str]:
        return {finding["rule"] for finding in self.report["findings"]}

    @property
    def blamed(self) -> set[str]:
        return {finding["rule"] for finding in self.report["findings"] if finding["severity"] != "note"}

    @property
    def is_clean(self) -> bool:
        return bool(self.report["verdict"] == "clean" and self.code == 0)

    def processes(self) -> list[list[Call]]:
        return [list(calls_in(log)) for log in sorted(self.folder.glob("logs/*.calls"))]


def trace(
    tool: Sequence[str], words: Sequence[str], folder: Path, deadline: int, options: Sequence[str] = ()
) -> Traced:
    """`tool` is the command that starts ipc-cts."""
    ran = run([*tool, "trace", "--out", str(folder), *options, "--", *words], folder, deadline)
    path = folder / "findings.json"
    report = json.loads(path.read_text()) if path.exists() else {"verdict": "none", "findings": []}
    return Traced(ran.status, ran.out + ran.err, report, folder)
