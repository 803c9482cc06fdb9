"""The rules by which check-clients judges doctor and the clients' files. They need no GPU."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agreement import Advice, Feature, Opinion, Trial, about_trace, disagreements, read_client_files, unlisted
from environments import Environment
from programs import CLIENTS, EXPANDABLE, MPI_UCX, NVSHMEM, PROGRAMS, SHARING, TENSOR, Program
from sharing_calls import CLAIMS, CLAIMS_ON_IMPORTS, FABRIC_HANDLE, NO_GPU, SYNC_MEMOPS, reliances, reliances_in
from traces import Call, trace

ROOT = Path(__file__).resolve().parents[2]
FILES = read_client_files(ROOT / "conformance/clients")
SETTING = "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:False"


def answer(name: str, status: str, broken: Sequence[str] = (), settings: Sequence[str] = ()) -> dict[str, Any]:
    """What doctor would say of a client with no variable set."""
    features = [
        {
            "name": feature["name"],
            "status": "broken" if feature["name"] in broken else "works",
            "default": not feature.get("opt_in"),
            "avoided": False,
        }
        for feature in FILES[name]["features"]
    ]
    return {"name": name, "status": status, "settings": settings, "features": features}


def opinion_of(*answers: dict[str, Any], verdict: str = "works") -> Opinion:
    return Opinion.from_json(json.dumps({"verdict": verdict, "reason": "", "clients": answers}), FILES)


def opinion(status: str, broken: Sequence[str] = (), settings: Sequence[str] = (), verdict: str = "works") -> Opinion:
    return opinion_of(answer("pytorch", status, broken, settings), verdict=verdict)


HEALTHY = opinion_of(*(answer(name, "works") for name in FILES)).clients


def trial(said: Opinion | None, *failing: Program, environment: Environment = Environment("", "")) -> Trial:
    programs = (TENSOR, EXPANDABLE)
    opinions = dict.fromkeys(programs, said) if said else {}
    return Trial(environment, opinions, {one: "an error" if one in failing else None for one in programs})


class Rules(unittest.TestCase):
    def expect_problems(self, problems: Iterable[str], *phrases: str) -> None:
        found = list(problems)
        self.assertEqual(len(found), len(phrases), found)
        for problem, phrase in zip(found, phrases):
            self.assertIn(phrase, problem)


class Agreement(Rules):
    def expect(self, tried: Trial, *phrases: str) -> None:
        self.expect_problems(disagreements(tried), *phrases)

    def test_right_answers_pass(self) -> None:
        self.expect(trial(opinion("works")))
        self.expect(trial(opinion("broken", [SHARING]), TENSOR))
        self.expect(trial(opinion("broken", [SHARING]), TENSOR, EXPANDABLE))
        self.expect(trial(opinion("needs_setting", [EXPANDABLE.feature], [SETTING]), EXPANDABLE))
        self.expect(trial(opinion("needs_setting", [], ["--shm-size=1g"]), TENSOR))

    def test_a_failure_must_be_foretold_of_the_client_and_of_the_feature(self) -> None:
        self.expect(trial(opinion("works", [SHARING]), TENSOR), "says that pytorch works")
        self.expect(trial(opinion("broken"), TENSOR), "doubts no feature")
        self.expect(trial(opinion("needs_setting", [], [SETTING]), TENSOR), "doubts no feature")
        self.expect(trial(opinion("needs_setting", [EXPANDABLE.feature]), EXPANDABLE), "does not name the setting")

    def test_what_works_must_not_be_called_broken(self) -> None:
        self.expect(trial(opinion("broken")), "pytorch is broken", "pytorch is broken")
        self.expect(trial(opinion("works", verdict="broken")), "verdict is broken")
        self.expect(trial(opinion("broken", [SHARING, EXPANDABLE.feature]), TENSOR), "expandable segments' is broken")

    def test_a_setting_must_mend(self) -> None:
        tried = trial(opinion("needs_setting", [EXPANDABLE.feature], [SETTING]), EXPANDABLE)
        tried.with_settings[EXPANDABLE] = "still"
        self.expect(tried, f"fails with {SETTING}: still")

    def test_silence_is_no_agreement(self) -> None:
        self.expect(trial(Opinion("works", "", {})), "says nothing", "says nothing")

    def test_an_environment_must_do_what_it_is_for(self) -> None:
        self.expect(trial(None, environment=Environment("", "", must_fail=(TENSOR,))), "did not reach it")
        self.expect(trial(None, TENSOR, environment=Environment("", "", must_work=(TENSOR,))), "must work here")

    def test_only_a_feature_that_no_variable_shows_may_be_left_to_a_warning(self) -> None:
        def failed(*broken: str) -> Trial:
            said = opinion_of(answer("nvshmem", "works", broken))
            return Trial(Environment("", ""), {NVSHMEM: said}, {NVSHMEM: "an error"})

        self.expect(failed(*NVSHMEM.asks_for))
        self.expect(failed(NVSHMEM.feature), "says that nvshmem works")
        self.expect(failed("heap in host memory"), "says that nvshmem works", "doubts no feature")
        self.expect(trial(opinion("works", [EXPANDABLE.feature]), EXPANDABLE), "says that pytorch works")


class Listing(Rules):
    OPEN = Call("cudaIpcOpenMemHandle", target=1)

    def expect(
        self, calls: Sequence[Call], *phrases: str, program: Program = TENSOR, added: Feature | None = None
    ) -> None:
        advice = HEALTHY[program.client]
        advice = replace(advice, features=[*advice.features, *([added] if added else [])])
        self.expect_problems(unlisted(program, advice, set(reliances(calls))), *phrases)

    def test_a_call_needs_its_claim(self) -> None:
        self.expect([self.OPEN, Call("cudaIpcCloseMemHandle"), Call("cudaMalloc")])
        self.expect([self.OPEN, Call("cuIpcGetMemHandle")], "cuIpcGetMemHandle, and pytorch lists driver.memory")
        self.expect([self.OPEN, Call("cuMemCreate", result=800, handle_type=FABRIC_HANDLE)], "vmm.fabric")
        self.expect([self.OPEN, Call("cuCtxSetFlags", flags=SYNC_MEMOPS)], "context.sync_memops")
        self.expect([self.OPEN, Call("cuCtxSetFlags", flags=1)])

    def test_an_optional_feature_lists_only_for_a_program_that_stands_for_it(self) -> None:
        imports = Call("cuMemImportFromShareableHandle")
        self.expect([self.OPEN, imports], "vmm.shares")
        self.expect([imports], program=EXPANDABLE)

    def test_a_feature_that_the_machine_lacks_lists_only_a_failed_attempt(self) -> None:
        lacking = Feature("teams", "not_applicable", ["multicast.shares"], is_weighed=True)
        self.expect([self.OPEN, Call("cuMulticastCreate", result=801)], added=lacking)
        self.expect([self.OPEN, Call("cuMulticastCreate")], "multicast.shares", added=lacking)

    def test_a_client_has_the_features_that_doctor_weighs_for_it_on_one_gpu(self) -> None:
        self.expect([Call("cuIpcOpenMemHandle"), Call("cuMemGetHandleForAddressRange")], program=MPI_UCX)
        self.expect([self.OPEN, Call("cuMemGetHandleForAddressRange")], "dma_buf.exports")

    def test_some_calls_share_by_their_object(self) -> None:
        opened, query = Call("cudaIpcOpenEventHandle", target=7), Call("cudaEventQuery", target=7)
        self.expect([self.OPEN, query])
        self.expect([opened, query], "event.query")
        self.expect([opened, Call("cudaEventDestroy", target=7), query])
        created, mapped = Call("cuMemCreate", target=7, gpu=NO_GPU), Call("cuMemMap", other=7)
        self.expect([self.OPEN, created, mapped], "vmm.host_memory")
        self.expect([self.OPEN, created, Call("cuMemRelease", target=7), Call("cuMemCreate", target=7), mapped])

    def test_a_program_must_import_by_its_own_feature(self) -> None:
        self.expect([], "imported nothing")
        self.expect([Call("cudaIpcGetMemHandle"), replace(self.OPEN, result=1)], "imported nothing")
        self.expect([self.OPEN], "imported nothing", program=EXPANDABLE)


class Tables(unittest.TestCase):
    def test_the_files_say_that_they_were_run_if_and_only_if_they_have_a_program(self) -> None:
        self.assertEqual({name for name, file in FILES.items() if "checked_by_running" in file}, set(CLIENTS))

    def test_the_programs_name_real_features(self) -> None:
        for program in PROGRAMS:
            self.assertLessEqual(set(program.features), {one.name for one in HEALTHY[program.client].features})

    def test_the_calls_have_real_claims(self) -> None:
        text = "".join(path.read_text() for path in (ROOT / "conformance/claims").glob("*.toml"))
        for claim in (*CLAIMS.values(), *CLAIMS_ON_IMPORTS.values()):
            self.assertIn(f'[claims."{claim}"]', text)

    def test_they_are_the_calls_that_a_trace_has(self) -> None:
        text = (ROOT / "conformance/capture/functions.cpp").read_text()
        traced = {re.sub(r"_v\d$", "", name) for name in re.findall(r"\bcu(?:da)?[A-Z]\w+\b(?<!_t)", text)}
        self.assertEqual({*CLAIMS, *CLAIMS_ON_IMPORTS} - traced, set())
        sharing = {name for name in traced if re.search("Ipc|Export|Import|Multicast|Peer|Access|Value", name)}
        self.assertEqual(sharing - set(CLAIMS), set())


class Commands(Rules):
    """On the simulator, with the tree that the first argument names."""

    tree = ROOT / "build"

    def problems_of(self, advice: Advice, *words: str) -> tuple[set[str], list[str]]:
        with tempfile.TemporaryDirectory() as folder:
            traced = trace([str(self.tree / "bin/ipc-cts")], words, Path(folder, "trace"), 60, ["--sim", "single"])
            return {one.function for one in reliances_in(traced)}, list(about_trace(TENSOR, advice, traced))

    def test_a_real_log_shows_an_unlisted_call(self) -> None:
        program = (str(self.tree / "tests/mistakes"), "never_close", "right")
        advice = HEALTHY["pytorch"]
        functions, problems = self.problems_of(advice, *program)
        self.assertEqual(functions, {"cudaIpcGetMemHandle", "cudaIpcOpenMemHandle", "cudaIpcCloseMemHandle"})
        self.expect_problems(problems)
        less = [replace(one, claims=[*set(one.claims) - {"close.counted"}]) for one in advice.features]
        self.expect_problems(self.problems_of(replace(advice, features=less), *program)[1], "cudaIpcCloseMemHandle")

    def test_a_trace_must_be_clean_and_show_sharing(self) -> None:
        advice = HEALTHY["pytorch"]
        wrong = self.problems_of(advice, str(self.tree / "tests/mistakes"), "never_close", "wrong")[1]
        self.expect_problems(wrong, "is findings")
        self.expect_problems(self.problems_of(advice, "true")[1], "is unknown", "shared no memory", "imported nothing")

    def test_a_client_that_is_missing_is_not_checked(self) -> None:
        # -S hides every installed package.
        check = [sys.executable, "-B", "-S", str(ROOT / "tests/clients/check.py"), "--suite", str(self.tree)]
        ran = subprocess.run([*check, "--client", "pytorch"], capture_output=True, text=True, check=False)
        self.assertEqual((ran.returncode, ran.stdout), (2, ""))
        self.assertIn("NOT CHECKED: pytorch", ran.stderr)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        Commands.tree = Path(sys.argv.pop(1))
    unittest.main()
