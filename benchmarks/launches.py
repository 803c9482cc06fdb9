"""Prints the microseconds of a tiny PyTorch launch and of a large one, on memory that the process has exported."""

import time

import torch


def microseconds_each(words: int, launches: int) -> float:
    tensor = torch.zeros(words, device="cuda")
    tensor.untyped_storage()._share_cuda_()
    tensor.add_(1)
    torch.cuda.synchronize()
    began = time.perf_counter()
    done = 0
    # A tool that is far slower gets fewer.
    while done < launches and time.perf_counter() - began < 1.5:
        for _ in range(50):
            tensor.add_(1)
        done += 50
    torch.cuda.synchronize()
    return (time.perf_counter() - began) / done * 1e6


print("microseconds", microseconds_each(256, 150_000), microseconds_each(1 << 26, 500))
