"""Whether the modules of real data come back with another seed and in other samples, and match known gene sets."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.choosing.datasets import NAMES, Dataset, load
from benchmarks.choosing.match import match
from benchmarks.choosing.methods import chosen, run_choose, single_run, wgcna
from clustrobust.api.gene_modules import Choice
from clustrobust.io.conditions import conditions_of
from clustrobust.io.sample_table import read_sample_table
from clustrobust.runs import Run
from clustrobust.selection.genes.stability import Rerun, module_stability
from clustrobust.selection.verdicts import GRADES, STABLE
from validation.console import print_header, print_row

WGCNA_RESAMPLES = 5
SAME_MODULE = 0.5  # a Jaccard index


class Measures(NamedTuple):
    modules: float
    assigned: float
    stable: float
    two_seeds: float
    two_halves: float
    assigned_in_both_halves: float
    match: float


def real_data(folder: Path, seed: int) -> None:
    measures: dict[str, dict[str, Measures]] = {"consensus": {}, "single run": {}, "R's WGCNA": {}}
    levels, returns = {}, []
    for name in NAMES:
        data, first = load(name, folder), chosen(name, folder, seed)
        halves = [data.matrix.iloc[:, samples] for samples in _halves(data, seed)]
        others = [(data.matrix, seed + 1), *((half, seed) for half in halves)]
        choices = [first, *(run_choose(matrix, data.sample_table, its_seed) for matrix, its_seed in others)]
        measures["consensus"][name] = _of_choices(choices, data)
        measures["single run"][name] = _of_choices(list(map(single_run, choices)), data)
        measures["R's WGCNA"][name] = _of_wgcna(data, halves, seed)
        levels[name] = _matches_by_level(first, data) / measures["single run"][name].match
        returns += [*_returns(*choices[2:]), *_returns(*choices[:1:-1])]
        click.echo(f"{name}: the consensus of {first.algorithm}:{first.run}", err=True)
    for method, rows in measures.items():
        _print_table(method, pd.DataFrame(rows.values(), list(rows)), lambda column: 3 if column == "match" else 2)
    _print_table("match, as a multiple of the single run's", pd.DataFrame(levels).T, lambda column: 2)
    click.echo()
    print_header("grade in one half", "modules", "found again in the other half")
    for grade in GRADES:
        if found := [is_found for its_grade, is_found in returns if its_grade == grade]:
            print_row(grade, len(found), f"{np.mean(found):.0%}")


def _halves(data: Dataset, seed: int) -> list[np.ndarray]:
    """The replicates of a condition go into the same half."""
    samples = data.matrix.columns.tolist()
    table = read_sample_table(data.sample_table) if data.sample_table else None
    conditions = conditions_of(samples, {}, table, []).of_samples
    units = pd.factorize(pd.Series([name or sample for name, sample in zip(conditions, samples, strict=True)]))[0]
    half_of = np.random.default_rng(seed).permutation(units.max() + 1)[units] % 2
    return [np.flatnonzero(half_of == half) for half in (0, 1)]


def _measures(labels: Sequence[pd.Series], stabilities: np.ndarray, data: Dataset) -> Measures:
    """`labels` are those of all samples, of all samples with another seed, and of each half."""
    first, second, left, right = (series.to_numpy() for series in labels)
    return Measures(
        len(stabilities),
        float(np.mean(first >= 0)),
        float(np.mean(stabilities >= STABLE)) if len(stabilities) else 0,
        _agreement(first, second),
        _agreement(left, right),
        float(np.mean((left >= 0) & (right >= 0))),
        match(labels[0], data.gene_sets),
    )


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index over the genes that both assign; 0 if there are none."""
    both = (first >= 0) & (second >= 0)
    return float(adjusted_rand_score(first[both], second[both])) if both.any() else 0


def _of_choices(choices: Sequence[Choice], data: Dataset) -> Measures:
    return _measures([choice.labels for choice in choices], choices[0].clusters["stability"].to_numpy(), data)


def _of_wgcna(data: Dataset, halves: Sequence[pd.DataFrame], seed: int) -> Measures:
    """It draws no random numbers, so two seeds agree. Its stability is that of a single run, on plain bootstraps."""
    (labels, *of_halves), power = wgcna([data.matrix, *halves])
    count = data.matrix.shape[1]
    draws = np.random.default_rng(seed).integers(count, size=(WGCNA_RESAMPLES, count))
    resampled, _ = wgcna([data.matrix.iloc[:, draw] for draw in draws], power)
    reruns = [Rerun(Run.from_labels("", found)) for found in resampled]
    stabilities = module_stability(Run.from_labels("", labels), reruns).stability
    return _measures([labels, labels, *of_halves], stabilities, data)


def _matches_by_level(choice: Choice, data: Dataset) -> pd.Series:
    levels = {"chosen": choice, "coarser": choice.coarser, "finer": choice.finer, "components": choice.components}
    matches = {name: match(level.members, data.gene_sets) if level else np.nan for name, level in levels.items()}
    return pd.Series(matches | {"best level": np.nanmax(list(matches.values()))})


def _returns(first: Choice, second: Choice) -> Iterator[tuple[str, bool]]:
    """Each module's grade, and whether the other choice has that module too, among the genes that both assign."""
    both = (first.labels.to_numpy() >= 0) & (second.labels.to_numpy() >= 0)
    shared = pd.crosstab(first.labels.to_numpy()[both], second.labels.to_numpy()[both])
    jaccard = shared / (shared.sum(axis=1).to_numpy()[:, None] + shared.sum().to_numpy() - shared)
    best = jaccard.max(axis=1).reindex(first.clusters["cluster"], fill_value=0)
    return zip(first.clusters["grade"], best >= SAME_MODULE, strict=True)


def _print_table(title: str, table: pd.DataFrame, decimals: Callable[[str], int]) -> None:
    click.echo()
    print_header(title, *(column.replace("_", " ") for column in table))
    for name, row in pd.concat([table, table.median().to_frame("median").T]).iterrows():
        print_row(name, *("" if np.isnan(value) else f"{value:.{decimals(str(at))}f}" for at, value in row.items()))
