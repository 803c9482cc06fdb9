"""Shares a slice of a Numba array, which the peer changes with a kernel."""

from multiprocessing.connection import Connection
from typing import Any

import numpy
from numba import cuda

import two_processes

WORDS = 1 << 16


def double(values: Any) -> None:
    values[cuda.grid(1)] *= 2


def owner(other: Connection) -> None:
    array = cuda.to_device(numpy.arange(2 * WORDS))
    other.send(array[WORDS:].get_ipc_handle())
    other.recv()
    if not (array.copy_to_host()[WORDS:] == 2 * numpy.arange(WORDS, 2 * WORDS)).all():
        raise two_processes.WrongData("the peer's write did not arrive")


def peer(other: Connection) -> None:
    with other.recv() as array:
        cuda.jit(double)[WORDS // 256, 256](array)
        array.copy_to_host()
    other.send("written")


if __name__ == "__main__":
    two_processes.run(owner, peer)
