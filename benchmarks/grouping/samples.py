"""`choose` on samples of known classes, and on samples that have none."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import clustrobust
from benchmarks.grouping.judging import choices, print_answer, print_answer_header, tally
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.selection.samples import ambiguity
from validation.consensus import centred, in_r
from validation.console import print_header, print_row
from validation.harness import run_r
from validation.sweeps import DEMO

SEEDS, NULL_SEEDS, GENES = 5, 20, 2000


def known_classes(folder: Path) -> None:
    print_answer_header(SEEDS)
    for name, matrix, classes in _cohorts(folder):
        print_answer(name, matrix.shape, choices(matrix, "samples", range(1, SEEDS + 1)), classes)


def planted_classes(folder: Path) -> None:
    """Each class shifts every gene a little, on top of correlated noise."""
    print_answer_header(1)
    for sizes, shift in (
        ((6, 6), 2),
        ((20, 20), 0.5),
        ((50, 5), 0.5),
        ((50, 5), 1),
        ((15,) * 4, 0.5),
        ((40, 30, 20, 10, 5, 5), 0.5),
    ):
        matrix, classes = planted(sizes, shift, 0)
        print_answer(
            f"classes of {', '.join(map(str, sizes))}, shift {shift}",
            matrix.shape,
            choices(matrix, "samples", [1]),
            classes,
        )


def gaussian(folder: Path) -> None:
    """ConsensusClusterPlus gives no verdict. Its users take the k of least ambiguity, and judge its consensus."""
    print_header(
        "samples", f"choose, on {NULL_SEEDS} datasets", "ConsensusClusterPlus's k", "its consensus within them"
    )
    for samples, factors in ((60, 5), (30, 2)):
        matrices = [correlated_noise(samples, seed, factors) for seed in range(NULL_SEEDS)]
        found = [choices(matrix, "samples", [seed])[0] for seed, matrix in enumerate(matrices)]
        counts, within = zip(*map(_usual_answer, matrices), strict=True)
        peer_answers = "; ".join(f"{times} x {k}" for k, times in Counter(counts).most_common())
        print_row(
            f"{samples}, with {factors} factors", tally(found), peer_answers, f"{min(within):.2f} to {max(within):.2f}"
        )


def correlated_noise(samples: int, seed: int, factors: int = 5) -> Floats:
    """Genes x samples, all from one Gaussian, in which a few factors make the genes correlate."""
    random = np.random.default_rng(seed)
    loadings = random.normal(size=(GENES, factors)) * 0.6 / np.sqrt(np.arange(1, factors + 1))
    return loadings @ random.normal(size=(factors, samples)) + random.normal(size=(GENES, samples))


def planted(sizes: tuple[int, ...], shift: float, seed: int) -> tuple[Floats, Ints]:
    classes = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.random.default_rng([seed, 1]).normal(scale=shift, size=(GENES, len(sizes)))
    return centres[:, classes] + correlated_noise(len(classes), seed) / 2, classes


def _usual_answer(matrix: Floats) -> tuple[int, float]:
    reference = in_r(centred(matrix), "average")
    matrices = np.split(reference["consensus"], reference["labels"].shape[1])
    best = int(np.argmin(list(map(ambiguity, matrices))))
    together = (reference["labels"][:, best] == reference["labels"][:, [best]]) & ~np.eye(matrix.shape[1], dtype=bool)
    return best + 2, matrices[best][together].mean()


def _cohorts(folder: Path) -> Iterator[tuple[str, Any, Any]]:
    golub = clustrobust.read(DEMO / "golub.tsv.gz", transform="none")
    yield "Golub, ALL or AML", golub, golub.columns.str[:3]
    golub = clustrobust.read(folder / "truth" / "golub72_prepared.tsv.gz", transform="none")
    classes = pd.read_csv(folder / "truth" / "golub72_classes.tsv", sep="\t", index_col=0).loc[golub.columns]
    yield "Golub's 72, ALL or AML", golub, classes["class"]
    for package, name in (("ALL", "ALL, B or T cells"), ("bladderbatch", "bladder: cancer, biopsy or normal")):
        cohort = run_r("cohorts", package, {}, [package])
        yield name, cohort["matrix"], cohort["classes"][:, 0]
