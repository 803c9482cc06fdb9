"""Sends thousands of tensors through a queue, and then shares one that a graph and a second stream work on."""

import sys
from typing import Any

import torch
import torch.multiprocessing

TENSORS = int(sys.argv[1]) if len(sys.argv) > 1 else 3000


def consume(queue: Any, answers: Any) -> None:
    for index in range(TENSORS):
        tensor = queue.get()
        assert int((tensor.cpu() if index % 2 else tensor).sum()) == index * tensor.numel()
    tensor = queue.get()
    for turn in range(1, 6):
        torch.cuda.current_stream().wait_event(queue.get())
        assert (tensor.cpu() == 2 * turn).all()
        answers.put("read")
    del tensor
    answers.put("closed")


def main() -> None:
    context = torch.multiprocessing.get_context("spawn")
    queue, answers = context.Queue(200), context.Queue()
    consumer = context.Process(target=consume, args=(queue, answers))
    consumer.start()
    for index in range(TENSORS):
        queue.put(torch.full((100 + 997 * (index % 300),), index, dtype=torch.int64, device="cuda"))
        if index % 1000 == 999:
            torch.cuda.empty_cache()
    shared = torch.zeros(1 << 20, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        shared.add_(1)
    queue.put(shared)
    stream = torch.cuda.Stream()
    for _ in range(5):
        graph.replay()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            shared.copy_(shared + 1)
        event = torch.cuda.Event(interprocess=True)
        event.record(stream)
        queue.put(event)
        answers.get(timeout=120)
    answers.get(timeout=120)
    consumer.join()
    sys.exit(consumer.exitcode)


if __name__ == "__main__":
    main()
