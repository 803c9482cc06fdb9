"""Shares a memory pool and a buffer from it through cuda-core, and writes it from each side."""

import ctypes
import random
from multiprocessing.connection import Connection

from cuda.core import Buffer, Device, DeviceMemoryResource, DeviceMemoryResourceOptions, LegacyPinnedMemoryResource

import two_processes

SIZE = 4 << 20


def pattern(key: int) -> bytes:
    return random.Random(key).randbytes(SIZE)


class Gpu:
    def __init__(self) -> None:
        self.device = Device(0)
        self.device.set_current()
        self.stream = self.device.create_stream()
        self.staging = LegacyPinnedMemoryResource().allocate(SIZE, stream=self.stream)

    def write(self, buffer: Buffer, key: int) -> None:
        ctypes.memmove(int(self.staging.handle), pattern(key), SIZE)
        buffer.copy_from(self.staging, stream=self.stream)
        self.stream.sync()

    def check(self, buffer: Buffer, key: int, what: str) -> None:
        self.staging.copy_from(buffer, stream=self.stream)
        self.stream.sync()
        if ctypes.string_at(int(self.staging.handle), SIZE) != pattern(key):
            raise two_processes.WrongData(f"{what} did not arrive")


def owner(other: Connection) -> None:
    gpu = Gpu()
    pool = DeviceMemoryResource(gpu.device, DeviceMemoryResourceOptions(max_size=8 * SIZE, ipc_enabled=True))
    shared = pool.allocate(SIZE, stream=gpu.stream)
    gpu.write(shared, 1)
    other.send(shared)
    other.recv()
    gpu.check(shared, 2, "the peer's write")
    shared.close()


def peer(other: Connection) -> None:
    gpu = Gpu()
    shared = other.recv()
    gpu.check(shared, 1, "the owner's write")
    gpu.write(shared, 2)
    shared.close()
    gpu.device.sync()  # The close only queues the free, which must complete before the owner's.
    other.send("written")


if __name__ == "__main__":
    two_processes.run(owner, peer)
