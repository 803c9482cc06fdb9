"""Programs with one mistake each, and their corrected twins. Usage: python_mistakes.py [NAME wrong|right]"""

import os
import pickle
import sys
from multiprocessing.connection import Connection
from typing import Any

import two_processes

WRONG = sys.argv[-1] == "wrong"
WORDS = 1 << 20
DELAY_CYCLES = 600_000_000


def require_twos(values: Any) -> None:
    if not (values == 2).all():
        raise two_processes.WrongData("wrong data")


def shared_tensor(other: Connection) -> Any:
    import torch
    import torch.multiprocessing

    tensor = torch.ones(WORDS, device="cuda")
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    other.send(tensor)
    other.recv()
    return tensor


def fill_and_tell(other: Connection) -> None:
    import torch

    tensor = shared_tensor(other)
    torch.cuda._sleep(DELAY_CYCLES)
    tensor.fill_(2)  # the unfinished write
    if not WRONG:
        torch.cuda.synchronize()
    other.send(None)
    other.recv()


def record_and_tell(other: Connection) -> None:
    import torch

    tensor = shared_tensor(other)
    twos = torch.full_like(tensor, 2)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(DELAY_CYCLES)
        tensor.copy_(twos)
    event = torch.cuda.Event(interprocess=True)
    event.record(torch.cuda.current_stream() if WRONG else stream)
    other.send(event)
    other.recv()


def wait_and_read(other: Connection) -> None:
    import torch.multiprocessing

    tensor = other.recv()
    other.send("opened")
    if (event := other.recv()) is not None:
        torch.cuda.current_stream().wait_event(event)
    values = tensor.cpu()
    del tensor, event
    other.send("read")
    require_twos(values)


def receive_when_it_has_gone(other: Connection) -> None:
    import torch.multiprocessing

    producer, message = other.recv(), other.recv_bytes()
    if WRONG:
        os.waitid(os.P_PID, producer, os.WEXITED | os.WNOWAIT)
    tensor = pickle.loads(message)
    require_twos(tensor.cpu())
    del tensor
    if not WRONG:
        other.send("read")


def send_and_exit(other: Connection) -> None:
    import torch.multiprocessing

    other.send(os.getpid())
    other.send(torch.full((WORDS,), 2, device="cuda"))
    if not WRONG:
        other.recv()


def export_a_slice(other: Connection) -> None:
    import cupy

    array = cupy.ones(2 * WORDS, dtype="int32")
    half = array[WORDS:]
    half.fill(2)
    cupy.cuda.runtime.deviceSynchronize()
    start = half.data.ptr if WRONG else array.data.ptr
    other.send((cupy.cuda.runtime.ipcGetMemHandle(start), half.data.ptr - start))
    other.recv()
    other.send("go")
    other.recv()


def free_too_soon(other: Connection) -> None:
    import cupy

    array = cupy.full(WORDS, 2, dtype="int32")
    cupy.cuda.runtime.deviceSynchronize()
    other.send((cupy.cuda.runtime.ipcGetMemHandle(array.data.ptr), 0))
    other.recv()
    if WRONG:
        del array
        cupy.get_default_memory_pool().free_all_blocks()
    other.send("go")
    other.recv()


def open_and_read(other: Connection) -> None:
    import cupy
    import numpy

    handle, offset = other.recv()
    start = cupy.cuda.runtime.ipcOpenMemHandle(handle)
    other.send("opened")
    other.recv()
    values = numpy.zeros(WORDS, dtype="int32")
    cupy.cuda.runtime.memcpy(values.ctypes.data, start + offset, values.nbytes, cupy.cuda.runtime.memcpyDeviceToHost)
    cupy.cuda.runtime.ipcCloseMemHandle(start)
    other.send("read")
    require_twos(values)


def export_from_a_pool(_: Connection) -> None:
    import cupy

    if WRONG:
        cupy.cuda.set_allocator(cupy.cuda.malloc_async)
    array = cupy.empty(WORDS)
    cupy.cuda.runtime.ipcGetMemHandle(array.data.ptr)


def fork_late(_: Connection) -> None:
    import cupy

    if WRONG:
        cupy.empty(1)
    if (child := os.fork()) == 0:
        try:
            cupy.cuda.runtime.malloc(WORDS)
        except cupy.cuda.runtime.CUDARuntimeError as error:
            two_processes.report("child", error)
        os._exit(0)
    os.waitpid(child, 0)


def open_own_array(_: Connection) -> None:
    import numpy
    from numba import cuda

    array = cuda.to_device(numpy.full(WORDS, 2))
    handle = array.get_ipc_handle()
    if WRONG:
        array = pickle.loads(pickle.dumps(handle)).open()
    require_twos(array.copy_to_host())


def nothing(_: Connection) -> None:
    pass


MISTAKES: dict[str, tuple[str, two_processes.Role, two_processes.Role]] = {
    "pytorch_read_unfinished_fill": ("access.race", fill_and_tell, wait_and_read),
    "pytorch_record_on_the_wrong_stream": ("access.race", record_and_tell, wait_and_read),
    "pytorch_producer_exits": ("import.exporter_exited", receive_when_it_has_gone, send_and_exit),
    "cupy_export_a_slice": ("export.interior_pointer", export_a_slice, open_and_read),
    "cupy_free_while_open": ("free.while_imported", free_too_soon, open_and_read),
    "cupy_export_from_malloc_async": ("export.wrong_allocator", export_from_a_pool, nothing),
    "cupy_fork_after_cuda": ("fork.after_start", fork_late, nothing),
    "numba_open_own_handle": ("open.own_handle", open_own_array, nothing),
}

if __name__ == "__main__":
    if len(sys.argv) == 3:
        two_processes.run(*MISTAKES[sys.argv[1]][1:])
    for name, (rule, _, _) in MISTAKES.items():
        print(name, rule, "gpu")
