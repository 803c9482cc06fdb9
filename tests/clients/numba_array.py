"""Shares a slice of a Numba array, which the peer doubles."""

from multiprocessing.connection import Connection

import numpy
from numba import cuda

import two_processes

WORDS = 1 << 16


def owner(other: Connection) -> None:
    array = cuda.to_device(numpy.arange(2 * WORDS))
    other.send(array[WORDS:].get_ipc_handle())
    other.recv()
    if not (array.copy_to_host()[WORDS:] == 2 * numpy.arange(WORDS, 2 * WORDS)).all():
        raise two_processes.WrongData("the peer's write did not arrive")


def peer(other: Connection) -> None:
    with other.recv() as array:
        array.copy_to_device(cuda.to_device(2 * array.copy_to_host()))
        cuda.synchronize()
    other.send("written")


if __name__ == "__main__":
    two_processes.run(owner, peer)
