"""Whether what doctor said of an environment, and what the clients' files list, fits what the clients did."""

import json
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from environments import SHM_SIZE, Environment
from programs import Program
from sharing_calls import Reliance, reliances_in
from traces import Traced

# A program's error, or None if it worked.
Outcome = str | None
ClientFiles = Mapping[str, Mapping[str, Any]]


def read_client_files(folder: Path) -> ClientFiles:
    return {path.stem: tomllib.loads(path.read_text()) for path in folder.glob("*.toml")}


@dataclass(frozen=True)
class Feature:
    name: str
    status: str
    claims: Sequence[str]
    is_weighed: bool  # The client's status depends on it.


@dataclass(frozen=True)
class Advice:
    status: str
    settings: tuple[str, ...]
    # With those of the clients that it is built on. On one GPU doctor leaves out the clients that it `uses`.
    features: Sequence[Feature]

    def statuses(self, *names: str) -> set[str]:
        return {feature.status for feature in self.features if feature.name in names}


@dataclass(frozen=True)
class Opinion:
    verdict: str
    reason: str
    clients: Mapping[str, Advice]

    @staticmethod
    def from_json(text: str, files: ClientFiles) -> "Opinion":
        document = json.loads(text)
        said = {client["name"]: client for client in document["clients"]}

        def features(name: str) -> Iterator[Feature]:
            for owner in (name, *files[name].get("built_on", ())):
                claims = {feature["name"]: feature["claims"] for feature in files[owner]["features"]}
                for one in said[owner]["features"]:
                    is_weighed = one["default"] and not one["avoided"]
                    yield Feature(one["name"], one["status"], claims[one["name"]], is_weighed)

        clients = {name: Advice(one["status"], tuple(one["settings"]), [*features(name)]) for name, one in said.items()}
        return Opinion(document["verdict"], document["reason"], clients)


@dataclass
class Trial:
    environment: Environment
    # Of doctor with each program's variables. There are none if it was not run.
    opinions: dict[Program, Opinion] = field(default_factory=dict)
    outcomes: dict[Program, Outcome] = field(default_factory=dict)
    with_settings: dict[Program, Outcome] = field(default_factory=dict)

    def settings_for(self, program: Program) -> tuple[str, ...]:
        advice = self.opinions[program].clients.get(program.client) if self.opinions else None
        return advice.settings if advice else ()


def surprises(trial: Trial) -> Iterator[str]:
    for program, error in trial.outcomes.items():
        if error is None and program in trial.environment.must_fail:
            yield f"{program.title} works, so this environment did not reach it"
        if error is not None and program in trial.environment.must_work:
            yield f"{program.title} must work here"


def about_failure(program: Program, advice: Advice) -> Iterator[str]:
    if advice.status == "works" and "broken" not in advice.statuses(*program.asks_for):
        yield f"{program.title} fails, and doctor says that {program.client} works"
    lacks_room = any(setting.startswith(SHM_SIZE) for setting in advice.settings)
    if not lacks_room and not advice.statuses(*program.features) & {"broken", "unknown"}:
        yield f"{program.title} fails, and doctor doubts no feature that it uses"
    if advice.status == "needs_setting" and not advice.settings:
        yield f"{program.title} fails, and doctor does not name the setting that it needs"


def about_success(program: Program, advice: Advice, trial: Trial) -> Iterator[str]:
    if "broken" in advice.statuses(program.feature):
        yield f"{program.title} works, and doctor says that '{program.feature}' is broken"
    all_work = all(error is None for other, error in trial.outcomes.items() if other.client == program.client)
    if advice.status == "broken" and all_work:
        yield f"{program.title} works, and doctor says that {program.client} is broken"


def disagreements(trial: Trial) -> Iterator[str]:
    yield from surprises(trial)
    if not trial.opinions:
        return
    is_broken = any(opinion.verdict == "broken" for opinion in trial.opinions.values())
    has_all_victims = all(program in trial.outcomes for program in trial.environment.must_fail)
    if is_broken and has_all_victims and all(error is None for error in trial.outcomes.values()):
        yield "every program works, and doctor's verdict is broken"
    for program, error in trial.outcomes.items():
        advice = trial.opinions[program].clients.get(program.client)
        if advice is None or not advice.statuses(program.feature):
            yield f"doctor says nothing of '{program.feature}' in {program.client}"
        elif error is None:
            yield from about_success(program, advice, trial)
        else:
            yield from about_failure(program, advice)
    for program, error in trial.with_settings.items():
        if error is not None:
            yield f"{program.title} fails with {' '.join(trial.settings_for(program))}: {error}"


def unlisted(program: Program, advice: Advice, reliances: Collection[Reliance]) -> Iterator[str]:
    """A call is listed if its claim is in a feature that the program stands for, or that doctor weighs for it."""

    def lists(feature: Feature, reliance: Reliance) -> bool:
        # A feature that this machine lacks explains only an attempt that failed.
        is_in_use = feature.is_weighed and (feature.status != "not_applicable" or reliance.has_failed)
        return reliance.claim in feature.claims and (is_in_use or feature.name in program.features)

    missed = {(one.function, one.claim) for one in reliances if not any(lists(each, one) for each in advice.features)}
    for function, claim in sorted(missed):
        yield f"{program.title} calls {function}, and {program.client} lists {claim} in no feature that it uses"
    own = {claim for feature in advice.features if feature.name == program.feature for claim in feature.claims}
    if not any(one.is_import and one.claim in own for one in reliances):
        yield f"{program.title} imported nothing by '{program.feature}'"


def about_trace(program: Program, advice: Advice, traced: Traced) -> Iterator[str]:
    if not traced.is_clean:
        yield f"the trace of {program.title} is {traced.report['verdict']}, with the status {traced.code}"
    if not traced.report.get("shared_buffers"):
        yield f"{program.title} shared no memory"
    yield from unlisted(program, advice, reliances_in(traced))
