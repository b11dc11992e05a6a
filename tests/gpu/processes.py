"""processes.py LIBRARY fork|spawn|forkserver|torchrun: two workers, of which the second is faulty."""

import ctypes
import multiprocessing
import sys


def work(library: str, rank: int) -> None:
    ctypes.CDLL(library).work(rank, ctypes.c_bool(rank == 1))


def run_workers(library: str, method: str) -> None:
    context = multiprocessing.get_context(method)
    workers = [context.Process(target=work, args=(library, rank)) for rank in range(2)]  # type: ignore[attr-defined]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    sys.exit(any(worker.exitcode for worker in workers))


def run_as_rank(library: str) -> None:
    import torch

    torch.distributed.init_process_group("gloo")
    total = torch.ones(1000, device="cuda")
    torch.distributed.all_reduce(total)
    assert total.sum().item() == 2000
    work(library, torch.distributed.get_rank())
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    if sys.argv[2] == "torchrun":
        run_as_rank(sys.argv[1])
    else:
        run_workers(sys.argv[1], sys.argv[2])
