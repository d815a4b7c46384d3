"""`choose` on cells of known types, and on one cloud of cells."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clustrobust
from benchmarks.grouping.judging import SEEDS, Row, answer, best_level, choices, mean_rand, print_table, rand, tally
from clustrobust._utils.arrays import Floats
from clustrobust.selection.verdicts import STABLE
from validation.console import print_header, print_row

NULL_SEEDS = 10
OTHERS = {"pbmc_facs": "subpop", "pbmc68k_reduced": "bulk_labels"}  # and the column of their types


def known_types(folder: Path) -> None:
    """scanpy gets the same principal components, and has its default resolution of 1."""

    def rows() -> Iterator[Row]:
        for name, points, types, _ in _datasets(folder):
            found = choices(points, "cells", SEEDS)
            ours = [rand(types, found[0]), mean_rand(types, found), best_level(types, found[0])]
            peer = adjusted_rand_score(types, _scanpy(points.to_numpy()))
            yield [name, f"{len(points):,}", types.nunique(), answer(found[0])], [*ours, peer]

    ours = ["choose", f"mean of {len(SEEDS)} seeds", "best level"]
    print_table(["data", "cells", "types", "answer", *ours, "scanpy's Leiden"], rows())


def known_batches(folder: Path) -> None:
    import harmonypy

    def rows() -> Iterator[Row]:
        for name, points, types, batches in _datasets(folder):
            if batches is not None:
                unnamed, named = (choices(points, "cells", SEEDS, batch=batch) for batch in (None, batches))
                corrected = harmonypy.run_harmony(points.to_numpy(), batches.to_frame(), "batch", verbose=False).Z_corr
                ours = [
                    rand(types, unnamed[0]),
                    rand(types, named[0]),
                    mean_rand(types, unnamed),
                    mean_rand(types, named),
                ]
                yield [name, batches.nunique()], [*ours, adjusted_rand_score(types, _scanpy(corrected))]

    means = [f"{kind}, mean of {len(SEEDS)} seeds" for kind in ("not named", "named")]
    print_table(["data", "batches", "not named", "named", *means, "harmonypy and scanpy's Leiden"], rows())


def _datasets(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series, pd.Series | None]]:
    files = dict.fromkeys(sorted((folder / "benchmarks" / "cells").glob("*.h5ad")), "label")
    for file, column in (
        files | {folder / "cells" / f"{name}.h5ad": column for name, column in OTHERS.items()}
    ).items():
        with warnings.catch_warnings(action="ignore"):
            cells = anndata.read_h5ad(file)
            points = clustrobust.read(cells)
        obs = cells.obs.loc[points.index]
        yield file.stem, points, obs[column], obs.get("batch")


def _scanpy(points: Floats) -> pd.Series:
    import scanpy

    with warnings.catch_warnings(action="ignore"):
        cells = anndata.AnnData(np.asarray(points))
        scanpy.pp.neighbors(cells, use_rep="X", transformer="sklearn")  # exact, as ours are
        scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs["leiden"]


def gaussian(folder: Path) -> None:
    """Also what stability alone would say: that there are clusters, if those of some level are all stable."""
    blood = clustrobust.read(folder / "cells" / "pbmc_facs.h5ad")
    clouds = {
        "pbmc_facs's size and covariance": (len(blood), blood.std().to_numpy()),
        "1,000 cells, one axis 5 times as long": (1000, np.r_[5, np.ones(29)]),
        "100 cells, likewise": (100, np.r_[5, np.ones(29)]),
    }
    print_header("one Gaussian", f"choose, on {NULL_SEEDS} datasets", "clusters by stability alone")
    for name, (size, deviations) in clouds.items():
        points = (np.random.default_rng(seed).normal(size=(size, 30)) * deviations for seed in range(NULL_SEEDS))
        found = [choices(cloud, "cells", [1])[0] for cloud in points]
        print_row(name, tally(found), sum((choice.candidates["stability"] >= STABLE).any() for choice in found))
