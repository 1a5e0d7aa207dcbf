"""How the engine uses the cores: BLAS on one thread, and fixed pieces of work on a few threads of ours.

Neither the pieces nor the order in which their results are summed depends on the number of cores, so
results do not either.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

# Beyond four, threads mostly wait for the GIL.
WORKERS = min(4, os.cpu_count() or 1)


@cache
def limit_blas() -> None:
    """Keep NumPy's BLAS to one thread for the rest of the process: its own threads reorder sums."""
    import numpy  # noqa: F401 - only libraries that are already loaded can be limited
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")


def warm_up() -> None:
    """Do the one-off set-up now, to keep it out of stage times."""
    limit_blas()


def blocks(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def in_order(work: Callable[[Piece], Result], pieces: Iterable[Piece], shared: bool) -> Iterator[Result]:
    """Like `map`; if `shared`, on several threads, with only a few results waiting at any time."""
    limit_blas()
    if not shared or WORKERS == 1:
        yield from map(work, pieces)
        return
    waiting: deque[Future[Result]] = deque()
    for piece in pieces:
        waiting.append(_pool(WORKERS).submit(work, piece))
        if len(waiting) > 2 * WORKERS:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="engine")
