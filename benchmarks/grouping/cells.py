"""`choose` on cells of known types, and on one cloud of cells."""

from pathlib import Path

import anndata
import numpy as np

import clustrobust
from benchmarks.grouping.judging import choices, print_answer, print_answer_header, tally
from clustrobust.selection.verdicts import STABLE
from validation.console import print_header, print_row

SEEDS = 10
LABELLED = {"pbmc_facs": "subpop", "cell_lines_pca": "cell_type", "pbmc68k_reduced": "bulk_labels"}


def known_types(folder: Path) -> None:
    print_answer_header(SEEDS)
    for name, column in LABELLED.items():
        cells = anndata.read_h5ad(folder / "cells" / f"{name}.h5ad")
        points = clustrobust.read(cells)
        print_answer(
            f"{name}, {column}", points.shape, choices(points, "cells", range(1, SEEDS + 1)), cells.obs[column]
        )


def gaussian(folder: Path) -> None:
    """Also what stability alone would say: that there are clusters, if those of some level are all stable."""
    blood = clustrobust.read(folder / "cells" / "pbmc_facs.h5ad")
    clouds = {
        "pbmc_facs's size and covariance": (len(blood), blood.std().to_numpy()),
        "1,000 cells, one axis 5 times as long": (1000, np.r_[5, np.ones(29)]),
        "100 cells, likewise": (100, np.r_[5, np.ones(29)]),
    }
    print_header("one Gaussian", f"choose, on {SEEDS} datasets", "clusters by stability alone")
    for name, (size, deviations) in clouds.items():
        points = (np.random.default_rng(seed).normal(size=(size, 30)) * deviations for seed in range(SEEDS))
        found = [choices(cloud, "cells", [1])[0] for cloud in points]
        print_row(name, tally(found), sum((choice.candidates["stability"] >= STABLE).any() for choice in found))
