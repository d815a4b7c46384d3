"""What `choose` finds where the answer is known."""

import statistics
from functools import cache
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clustrobust
from benchmarks.choosing.datasets import CELL_CYCLE, NAMES, load
from benchmarks.choosing.match import in_modules, match
from benchmarks.choosing.planted import planted
from clustrobust._utils.machine import usable_cores
from clustrobust.api.gene_modules import Choice
from clustrobust.selection.verdicts import NO_STRUCTURE
from validation.console import print_header, print_row
from validation.harness import run_r

HISTONES = ("YBL002W", "YBL003C", "YBR009C", "YBR010W", "YDR224C", "YDR225W", "YNL030W", "YNL031C")
SHUFFLES = 20
LOW = 0.5  # confidence


@cache
def chosen(name: str, folder: Path, seed: int) -> Choice:
    data = load(name, folder)
    return clustrobust.choose(data.matrix, sample_table=data.sample_table, seed=seed, threads=usable_cores())


def known_sets(folder: Path, seed: int) -> None:
    print_header("dataset", "chosen", "match (genes in modules)", "Ward, k = 250", "x Ward", "R's WGCNA", "its power")
    ratios, wins = [], 0
    for name in NAMES:
        data, choice = load(name, folder), chosen(name, folder, seed)
        ward = clustrobust.sweep(data.matrix, "ward", values=[250, 260]).labels["k=250"]
        wgcna = run_r("wgcna_tutorial", "WGCNA", {"matrix": data.matrix.to_numpy()})
        sides = [choice.labels, ward, pd.Series(wgcna["modules"].ravel().astype(int) - 1, data.matrix.index)]
        scores = [match(labels, data.gene_sets) for labels in sides]
        choose_cell, ward_cell, wgcna_cell = (
            f"{score:.3f} ({in_modules(labels).mean():.0%})" for score, labels in zip(scores, sides, strict=True)
        )
        ratios.append(scores[0] / scores[1])
        wins += scores[0] > scores[2]
        power = int(wgcna["power"].item())
        print_row(
            name, f"{choice.algorithm}:{choice.run}", choose_cell, ward_cell, f"{ratios[-1]:.2f}", wgcna_cell, power
        )
    click.echo(f"\nMedian {statistics.median(ratios):.2f}x Ward, least {min(ratios):.2f}x; above WGCNA on {wins} of 5.")


def histones(folder: Path, seed: int) -> None:
    print_header("dataset", "histones", "modules", "their confidence", "median of all genes", "least correlation")
    for name in CELL_CYCLE:
        members = chosen(name, folder, seed).members
        found = members[members["item"].isin(HISTONES)]
        least = load(name, folder).matrix.loc[found["item"]].T.corr().to_numpy().min()
        confidence = f"{found['confidence'].min():.2f} to {found['confidence'].max():.2f}"
        typical = f"{members['confidence'].median():.2f}"
        print_row(name, len(found), found["cluster"].nunique(), confidence, typical, f"{least:.2f}")


def shuffled_rows(folder: Path, seed: int) -> None:
    """The seeds go round the five datasets."""
    print_header("dataset", "seed", "verdict", "best score")
    refused = 0
    for trial in range(seed, seed + SHUFFLES):
        name = NAMES[trial % len(NAMES)]
        data = load(name, folder)
        copy = pd.DataFrame(np.random.default_rng(trial).permuted(data.matrix, axis=1), columns=data.matrix.columns)
        choice = clustrobust.choose(copy, sample_table=data.sample_table, seed=trial, threads=usable_cores())
        refused += choice.verdict == NO_STRUCTURE
        print_row(name, trial, choice.verdict, f"{choice.candidates['score'].max():.4f}")
    click.echo(f"\nNo structure {refused} times in {SHUFFLES}.")


def planted_modules(folder: Path, seed: int) -> None:
    print_header("planted", "chosen", "modules", "adjusted Rand", "planted, confident", "noise, out or not confident")
    for genes, samples, modules in ((1000, 20, 5), (2000, 30, 10), (3000, 50, 20)):
        matrix, truth = planted(genes, samples, modules, seed)
        choice = clustrobust.choose(matrix, seed=seed, threads=usable_cores())
        confident = choice.members.drop_duplicates("item")["confidence"].to_numpy() >= LOW
        print_row(
            f"{modules} modules in {genes:,} x {samples}",
            f"{choice.algorithm}:{choice.run}",
            len(choice.clusters),
            f"{adjusted_rand_score(truth[truth >= 0], choice.labels[truth >= 0]):.2f}",
            f"{confident[truth >= 0].mean():.0%}",
            f"{1 - confident[truth < 0].mean():.0%}",
        )
