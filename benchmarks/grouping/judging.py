"""How the answers of `choose` compare with known labels."""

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
SEEDS = (1, 2, 3)

Row = tuple[Sequence[object], Sequence[float]]


def choices(data: Any, items: str, seeds: Iterable[int], **options: Any) -> list[GroupChoice]:
    with warnings.catch_warnings(action="ignore"):
        return [
            clustrobust.choose(data, items, seed=seed, threads=THREADS if items == "cells" else 1, **options)
            for seed in seeds
        ]


def rand(truth: Any, choice: GroupChoice) -> float:
    """The adjusted Rand index. All that are in no cluster count as one more, so `no structure` gets 0."""
    return adjusted_rand_score(np.asarray(truth), choice.labels)


def mean_rand(truth: Any, found: Sequence[GroupChoice]) -> float:
    return float(np.mean([rand(truth, choice) for choice in found]))


def best_level(truth: Any, choice: GroupChoice) -> float:
    """With hindsight, the best of the chosen, the coarser and the finer level."""
    return max(rand(truth, level) for level in (choice, choice.coarser, choice.finer) if level)


def print_table(columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Each row has some descriptions and then adjusted Rand indices, whose means are the last row."""
    print_header(*columns)
    indices = []
    for descriptions, values in rows:
        indices.append(values)
        print_row(*descriptions, *(f"{value:.2f}" for value in values))
    blanks = [""] * (len(columns) - len(indices[0]) - 1)
    print_row(f"mean of {len(indices)}", *blanks, *(f"{mean:.3f}" for mean in np.mean(indices, axis=0)))


def answer(choice: GroupChoice) -> str:
    word = f"{len(choice.clusters)} clusters" if choice.verdict == "clusters" else choice.verdict
    return f"{word} (borderline)" if choice.borderline else word


def tally(found: Sequence[GroupChoice]) -> str:
    return "; ".join(f"{count} x {word}" for word, count in Counter(map(answer, found)).most_common())
