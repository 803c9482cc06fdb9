"""Finds the clients on this machine, builds their programs, and gives the commands that run them."""

import importlib.metadata
import importlib.util
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from commands import CannotCheck, run
from programs import PROGRAMS, Program

BUILD_SECONDS = 300
MPIRUN_OPTIONS = ("--allow-run-as-root", "--oversubscribe", "--bind-to", "none")


@dataclass(frozen=True)
class Library:
    header: str
    options: str  # nvcc's


PACKAGES = {"pytorch": "torch", "cuda-python": "cuda-core"}
LIBRARIES = {
    "nccl": Library("nccl.h", "-l:libnccl.so.2"),
    "nvshmem": Library("nvshmem.h", "-rdc=true -lnvshmem_device -l:libnvshmem_host.so.3"),
    "ucx": Library("ucp/api/ucp.h", "-lucp -lucs"),
    "openmpi": Library("mpi-ext.h", "-lmpi"),
    "mscclpp": Library("mscclpp/core.hpp", "-std=c++20 -lmscclpp"),
}
# What each needs to run with no network. No client's file mentions them.
SET_UP = {
    "nccl": "NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_DEBUG=WARN",
    "nvshmem": "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=lo NVSHMEM_REMOTE_TRANSPORT=none NVSHMEM_SYMMETRIC_SIZE=256M "
    "NVSHMEM_DISABLE_NCCL=1",
    "ucx": "UCX_NET_DEVICES=lo",
    "openmpi": "UCX_NET_DEVICES=lo OMPI_MCA_opal_cuda_support=1",
    "mscclpp": "MSCCLPP_SOCKET_IFNAME=lo",
}


@dataclass(frozen=True)
class Installed:
    version: str
    home: Path | None = None


@dataclass(frozen=True)
class Workshop:
    folder: Path  # of the sources, and of what is built from them
    logs: Path
    prefixes: Sequence[Path] = ()

    def home_of(self, header: str) -> Path | None:
        """The first prefix that has it, or else one of NVIDIA's Python packages. None leaves it to the compiler."""
        nvidia = importlib.util.find_spec("nvidia")
        roots = (nvidia.submodule_search_locations if nvidia else None) or []
        homes = [*self.prefixes, *(home for root in roots for home in sorted(Path(root).iterdir()))]
        return next((home.resolve() for home in homes if (home / "include" / header).exists()), None)

    def build(self, file: str, home: Path | None, options: Sequence[str]) -> Path:
        built = self.folder / Path(file).stem
        paths = [f"-I{home}/include", f"-L{home}/lib", f"-Xlinker=--disable-new-dtags,-rpath,{home}/lib"]
        words = ["env", "nvcc", "-g", "-arch=native", str(self.folder / file), "-o", str(built), *options]
        ran = run(words + paths if home else words, self.logs / f"{built.name}.build", BUILD_SECONDS)
        if ran.status != 0:
            raise CannotCheck(f"{file} does not build: {ran.complaint}")
        return built

    def find(self, client: str) -> Installed:
        if client in PACKAGES:
            try:
                return Installed(importlib.metadata.version(PACKAGES[client]))
            except ImportError as error:
                raise CannotCheck(f"this Python has no {PACKAGES[client]}") from error
        library = LIBRARIES[client]
        home = self.home_of(library.header)
        file = next(program.file for program in PROGRAMS if program.client == client)
        built = self.build(file, home, library.options.split())
        ran = run([str(built), "--version"], self.logs / f"{client}.version", BUILD_SECONDS)
        if ran.status != 0:
            raise CannotCheck(f"{built.name} does not start: {ran.complaint}")
        return Installed(ran.out.strip(), home)

    def build_refusal(self) -> Path:
        home = self.home_of("cupti_callbacks.h")
        # NVIDIA's Python package has the library only under its number.
        names = [path.name for path in sorted(home.glob("lib/libcupti.so*"))] if home else []
        return self.build("refuse_call.cpp", home, ["-shared", "-Xcompiler=-fPIC", f"-l:{[*names, 'libcupti.so'][0]}"])

    def command(self, program: Program, client: Installed, settings: Sequence[str] = ()) -> list[str]:
        """`settings` are doctor's."""
        flags = [word for setting in settings if setting.startswith("-") for word in shlex.split(setting)]
        variables = [word for setting in settings if not setting.startswith("-") for word in shlex.split(setting)]
        words = ["env", *SET_UP.get(program.client, "").split(), *program.variables, *variables]
        if program.file.endswith(".py"):
            return [*words, sys.executable, "-B", str(self.folder / program.file)]
        if program.mpirun_options:
            mpirun = str(client.home / "bin/mpirun") if client.home else "mpirun"
            words += [mpirun, *MPIRUN_OPTIONS, *program.mpirun_options, *flags, "-np", "2"]
        return [*words, str(self.folder / Path(program.file).stem)]
