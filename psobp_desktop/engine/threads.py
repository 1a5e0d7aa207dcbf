"""How the engine uses the cores: BLAS on one thread, and fixed pieces of work on a few threads of ours.

Neither the pieces nor the order in which their results are summed depends on the number of cores, so
results do not either.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

from psobp_desktop.core.sampling import blocks

Piece = TypeVar("Piece")
Result = TypeVar("Result")

# Beyond four, threads mostly wait for the GIL.
WORKERS = min(4, os.cpu_count() or 1)

# The float32 values in a line of the processor's cache. Reading or writing across two lines is slower.
CACHE_LINE = 16

_local = threading.local()


@cache
def limit_blas() -> None:
    """Keep NumPy's BLAS to one thread for the rest of the process: its own threads reorder sums."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")


def chunks(count: int, most_rows: int, most_blocks: int, multiple: int = 1) -> Iterator[Iterator[slice]]:
    """Cut rows into blocks of about equal size, grouped into chunks that two threads can share evenly.

    The size is then rounded up to a multiple of `multiple`.
    """
    pairs = max(math.ceil(count / most_rows / 2), 1)
    block_rows = most_rows if count <= most_rows else math.ceil(count / pairs / 2)
    block_rows = multiple * math.ceil(block_rows / multiple)
    chunk_rows = block_rows * min(pairs, most_blocks)
    return (blocks(chunk.stop, block_rows, chunk.start) for chunk in blocks(count, chunk_rows))


def ordered_map(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """Like `map`, but shared with other threads. Only a few results wait at any time."""
    limit_blas()
    waiting: deque[tuple[Piece, Future[Result] | None]] = deque()

    def finish_first() -> Result:
        # Taking back what no thread has begun means that a busy machine or a nested call never blocks.
        piece, future = waiting.popleft()
        return work(piece) if future is None or future.cancel() else future.result()

    for index, piece in enumerate(pieces):
        waiting.append((piece, _pool(WORKERS - 1).submit(work, piece) if index % WORKERS else None))
        if len(waiting) > 2 * WORKERS:
            yield finish_first()
    while waiting:
        yield finish_first()


def scratch(rows: int, columns: int) -> np.ndarray:
    """This thread's reusable float32 array, which starts on a cache line and is valid until its next call.

    Fresh memory costs page faults.
    """
    if not hasattr(_local, "scratch") or len(_local.scratch) < rows * columns:
        memory = np.empty(rows * columns + CACHE_LINE, np.float32)
        _local.scratch = memory[-(memory.ctypes.data // memory.itemsize) % CACHE_LINE :][: rows * columns]
    return _local.scratch[: rows * columns].reshape(rows, columns)


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="engine")
