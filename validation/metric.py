"""Robustness against a brute force that lists every pair."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust.data.missing import unit_rows
from clustrobust.metrics.robustness import count_pairs
from clustrobust.runs import Run
from validation.harness import Check
from validation.sweeps import clusters_of

R_PACKAGES: list[str] = []
RANDOM_CASES = 200
REQUIREMENT = "pair counts, in total and for every gene, identical to brute force"


def pairs_of(run: Run) -> set[tuple[int, int]]:
    return {pair for members in clusters_of(run) for pair in combinations(sorted(members), 2)}


def agrees_with_brute_force(runs: Sequence[Run]) -> bool:
    times = Counter(pair for run in runs for pair in pairs_of(run))
    total, distinct = [0] * runs[0].item_count, [0] * runs[0].item_count
    for pair, count in times.items():
        for item in pair:
            total[item] += count
            distinct[item] += 1
    counts = count_pairs(runs)
    score = counts.score()
    return (
        (score.pairs_total, score.pairs_distinct) == (times.total(), len(times))
        and score.robustness == (times.total() / (len(times) * len(runs)) if times else None)
        and counts.by_item_total.tolist() == total
        and counts.by_item_distinct.tolist() == distinct
    )


def random_runs(seed: int, most_items: int = 80) -> list[Run]:
    """Variations on one partition, with unclustered items, singletons, overlaps and runs without clusters."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, most_items + 1))
    groups = int(rng.choice([1, 2, 5, count]))
    base = rng.integers(groups, size=count)
    runs = []
    for number in range(rng.integers(1, 8)):
        labels = np.where(rng.random(count) < rng.choice([0, 0.05, 0.5]), rng.integers(groups + 1, size=count), base)
        member = labels == np.arange(groups + 1)[:, None]
        member |= rng.random(member.shape) < rng.choice([0, 0, 0.03, 0.3])
        member &= rng.random(count) >= rng.choice([0, 0.3, 1], p=[0.7, 0.25, 0.05])
        runs.append(Run.from_clusters(f"run={number}", count, [np.flatnonzero(row) for row in member if row.any()]))
    return runs


def neighbourhood_runs(matrix: Floats) -> list[Run]:
    """Overlapping clusters of real items: the 50 nearest to each of the first 100, 150 and 200."""
    units = unit_rows(matrix)
    nearest = np.argsort(-units[:200] @ units.T, axis=1)[:, :50]
    return [Run.from_clusters(f"centres={count}", len(matrix), nearest[:count]) for count in (100, 150, 200)]


def partition_runs(matrix: Floats) -> list[Run]:
    """Partitions of real items: each goes to the nearest of the first 200, 250 and 300."""
    units = unit_rows(matrix)
    return [Run.from_labels(f"k={count}", (units @ units[:count].T).argmax(axis=1)) for count in (200, 250, 300)]


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in datasets.items():
        passed = agrees_with_brute_force(partition_runs(matrix) + neighbourhood_runs(matrix))
        case = f"{name}, three partitions and three overlapping runs"
        yield Check("metric", case, REQUIREMENT, "identical" if passed else "different", passed)
    same = sum(agrees_with_brute_force(random_runs(seed)) for seed in range(RANDOM_CASES))
    measured = f"{same} of {RANDOM_CASES} identical"
    yield Check("metric", "seeded random runs", REQUIREMENT, measured, same == RANDOM_CASES)
