"""The results as Markdown."""

from collections.abc import Iterable, Mapping, Sequence

from agreement import Trial
from programs import Program
from sharing_calls import reliances_in
from traces import Traced


def row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([row(head), "|" + "---|" * len(head), *map(row, rows)])


def outcomes_table(trials: Sequence[Trial]) -> str:
    rows = []
    for trial in trials:
        for program, error in trial.outcomes.items():
            outcome = "works" if error is None else f"**fails**: `{error}`"
            if error is not None and trial.with_settings.get(program, error) is None:
                outcome += "; works with the setting"
            advice = trial.opinions[program].clients.get(program.client) if trial.opinions else None
            said = " ".join(f"`{word}`" for word in (advice.status, *advice.settings)) if advice else "no answer"
            rows.append([trial.environment.title, program.title, outcome, said])
    return table(["Environment", "Program", "Outcome", "`doctor`"], rows)


def calls_table(traces: Mapping[Program, Traced]) -> str:
    def calls(traced: Traced) -> str:
        return ", ".join(sorted({f"`{one.function}`" for one in reliances_in(traced)}))

    return table(["Program", "Its sharing calls"], ([one.title, calls(traced)] for one, traced in traces.items()))
