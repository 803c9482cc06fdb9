"""For mpirun: each rank opens the next one's array through CuPy, and copies into it and runs a kernel on it."""

import cupy
from cupy.cuda import runtime
from mpi4py import MPI

WORDS = 1 << 20


def main() -> None:
    world = MPI.COMM_WORLD
    own = cupy.zeros(WORDS, dtype="int32")
    runtime.deviceSynchronize()
    start = runtime.ipcOpenMemHandle(world.allgather(runtime.ipcGetMemHandle(own.data.ptr))[(world.rank + 1) % world.size])
    memory = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(start, own.nbytes, None), 0)
    others = cupy.ndarray(WORDS, "int32", memory)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for turn in range(1, 20):
            others[:] = cupy.full(WORDS, turn, dtype="int32")
            others += 1
            stream.synchronize()
            world.Barrier()
            assert (own.get() == turn + 1).all()
            world.Barrier()
    runtime.ipcCloseMemHandle(start)
    world.Barrier()


if __name__ == "__main__":
    main()
