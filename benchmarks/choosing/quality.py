"""What `choose` finds where the answer is known."""

import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clustrobust
from benchmarks.choosing.artefacts import EFFECTS, with_effect
from benchmarks.choosing.datasets import CELL_CYCLE, NAMES, load
from benchmarks.choosing.methods import chosen, run_choose, wgcna
from benchmarks.choosing.planted import planted
from clustrobust.selection.verdicts import NO_STRUCTURE
from validation.console import print_header, print_row

HISTONES = ("YBL002W", "YBL003C", "YBR009C", "YBR010W", "YDR224C", "YDR225W", "YNL030W", "YNL031C")
SHUFFLES = 20
SEEDS_WITHOUT_MODULES, SEEDS_WITH_MODULES = 10, 3  # for each technical effect
MODULES_BESIDE_EFFECT = 4


def histones(folder: Path, seed: int) -> None:
    print_header(
        "dataset", "histones", "in a module", "modules", "their confidence", "median of all genes", "least correlation"
    )
    for name in CELL_CYCLE:
        members = chosen(name, folder, seed).members
        found = members[members["item"].isin(HISTONES)]
        least = load(name, folder).matrix.loc[found["item"]].T.corr().to_numpy().min()
        confidence = f"{found['confidence'].min():.2f} to {found['confidence'].max():.2f}"
        typical = f"{members['confidence'].median():.2f}"
        print_row(
            name, len(found), found["cluster"].count(), found["cluster"].nunique(), confidence, typical, f"{least:.2f}"
        )


def shuffled_rows(folder: Path, seed: int) -> None:
    """The seeds go round the datasets."""
    print_header("dataset", "seed", "verdict", "best score", "modules from R's WGCNA")
    refused = 0
    for trial in range(seed, seed + SHUFFLES):
        name = NAMES[trial % len(NAMES)]
        data = load(name, folder)
        copy = pd.DataFrame(np.random.default_rng(trial).permuted(data.matrix, axis=1), columns=data.matrix.columns)
        choice = run_choose(copy, data.sample_table, trial)
        refused += choice.verdict == NO_STRUCTURE
        print_row(name, trial, choice.verdict, f"{choice.candidates['score'].max():.4f}", wgcna([copy])[0][0].max() + 1)
    click.echo(f"\nNo structure {refused} times in {SHUFFLES}.")


def technical_effects(folder: Path, seed: int) -> None:
    """WGCNA gets the values that `read` prepares. The Rand index counts the genes in no module as one group."""
    trials = f"no modules, of {SEEDS_WITHOUT_MODULES}"
    print_header("effect", trials, "the same for R's WGCNA", "mean adjusted Rand", "the same for R's WGCNA")
    for effect, description in EFFECTS.items():
        empty = [with_effect(effect, seed + trial) for trial in range(SEEDS_WITHOUT_MODULES)]
        full = [with_effect(effect, seed + trial, MODULES_BESIDE_EFFECT) for trial in range(SEEDS_WITH_MODULES)]
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            matrices = [clustrobust.read(values) for values, _ in empty + full]
        ours = [run_choose(matrix, None, seed + trial).labels for trial, matrix in enumerate(matrices)]
        refusals, indices = [], []
        for found in (ours, wgcna(matrices)[0]):
            refusals.append(sum(labels.max() < 0 for labels in found[: len(empty)]))
            pairs = zip(full, found[len(empty) :], strict=True)
            by_trial = [
                adjusted_rand_score(truth, labels.reindex(values.index, fill_value=-1))
                for (values, truth), labels in pairs
            ]
            indices.append(f"{np.mean(by_trial):.2f}")
        print_row(description, *refusals, *indices)


def planted_modules(folder: Path, seed: int) -> None:
    print_header("planted", "chosen", "modules", "planted genes assigned", "their adjusted Rand", "noise assigned")
    for genes, samples, modules in ((1000, 20, 5), (2000, 30, 10), (3000, 50, 20)):
        matrix, truth = planted(genes, samples, modules, seed)
        choice = run_choose(matrix, None, seed)
        labels = choice.labels.to_numpy()
        both = (truth >= 0) & (labels >= 0)
        print_row(
            f"{modules} modules in {genes:,} x {samples}",
            f"{choice.algorithm}:{choice.run}",
            len(choice.clusters),
            f"{np.mean(labels[truth >= 0] >= 0):.0%}",
            f"{adjusted_rand_score(truth[both], labels[both]):.2f}",
            f"{np.mean(labels[truth < 0] >= 0):.0%}",
        )
