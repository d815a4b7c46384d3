"""Threads and seeds that give the same result however many cores there are."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def ordered_map(work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int) -> Iterator[Result]:
    """Apply `work` on up to `threads` threads and yield in input order.

    The pieces must not depend on `threads`, and `work` should release the GIL (BLAS, `nogil` kernels).
    """
    if threads <= 1:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, pieces)


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """A random stream fixed by the study's seed and by what it is for, such as a setting."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])
