"""How the answers of several seeds compare with known labels."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

import clustrobust
from clustrobust.api.clusters import GroupChoice
from validation.console import print_header, print_row

THREADS = 2  # for cells; a few samples are no faster on two


def choices(data: Any, items: str, seeds: Iterable[int]) -> list[GroupChoice]:
    with warnings.catch_warnings(action="ignore"):
        return [
            clustrobust.choose(data, items, seed=seed, threads=THREADS if items == "cells" else 1) for seed in seeds
        ]


def print_answer_header(seeds: int) -> None:
    print_header("data", "shape", "seed 1", "Rand", "coarser", "finer", f"{seeds} seeds", "their Rand")


def print_answer(name: str, shape: Sequence[int], found: Sequence[GroupChoice], truth: Any) -> None:
    first = found[0]
    levels = (
        f"{_rand(level, truth):.2f} ({len(level.clusters)})" if level else "" for level in (first.coarser, first.finer)
    )
    rands = [_rand(choice, truth) for choice in found]
    spread = f"{min(rands):.2f} to {max(rands):.2f}, median {np.median(rands):.2f}"
    print_row(name, "{:,} x {:,}".format(*shape), answer(first), f"{rands[0]:.2f}", *levels, tally(found), spread)


def answer(choice: GroupChoice) -> str:
    word = f"{len(choice.clusters)} clusters" if choice.verdict == "clusters" else choice.verdict
    return f"{word} (borderline)" if choice.borderline else word


def tally(found: Sequence[GroupChoice]) -> str:
    return "; ".join(f"{count} x {word}" for word, count in Counter(map(answer, found)).most_common())


def _rand(choice: GroupChoice, truth: Any) -> float:
    return adjusted_rand_score(np.asarray(truth), choice.labels)
