"""For torchrun: each rank writes a slice of every rank's tensor, between barriers."""

from typing import Any

import torch
import torch.distributed as dist
from torch.multiprocessing.reductions import reduce_tensor

WORDS = 1 << 18


def main() -> None:
    dist.init_process_group("gloo")
    rank, ranks = dist.get_rank(), dist.get_world_size()
    own = torch.zeros(ranks, WORDS, device="cuda")
    offers: list[Any] = [None] * ranks
    dist.all_gather_object(offers, [None if other == rank else reduce_tensor(own) for other in range(ranks)])
    tensors = [own if offer[rank] is None else offer[rank][0](*offer[rank][1]) for offer in offers]
    for turn in range(1, 20):
        for tensor in tensors:
            tensor[rank].fill_(turn) if turn % 2 else tensor[rank].copy_(torch.full((WORDS,), turn, device="cuda"))
        torch.cuda.synchronize()
        dist.barrier()
        assert (own.cpu() == turn).all()
        dist.barrier()
    del tensors, tensor
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
