"""`choose` on samples of known classes, and on samples that have none."""

import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import clustrobust
from benchmarks.grouping.judging import SEEDS, Row, answer, best_level, choices, mean_rand, print_table, rand, tally
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.errors import InputError
from clustrobust.selection.samples import ambiguity
from validation.consensus import centred, in_r
from validation.console import print_header, print_row

NULL_SEEDS, GENES = 20, 2000
PLANTED = [
    ((6, 6), 2),
    ((20, 20), 0.5),
    ((15,) * 4, 0.5),
    ((50, 5), 1),
    ((50, 5), 0.5),
    ((40, 30, 20, 10, 5, 5), 0.5),
]


def known_classes(folder: Path) -> None:
    """The peers get the same 2,000 genes. ConsensusClusterPlus has its defaults, and the k of least ambiguity."""
    files = sorted((folder / "benchmarks" / "samples").glob("*.tsv.gz"))
    if not files:
        raise InputError(f"{folder} has no benchmarks/samples/NAME.tsv.gz.")

    def row(file: Path) -> Row:
        name = file.name.removesuffix(".tsv.gz")
        with warnings.catch_warnings(action="ignore"):
            data = clustrobust.read(file)
        classes = pd.read_table(file.with_name(f"{name}.labels.tsv"), index_col=0).iloc[:, 0][data.columns]
        found, genes = (
            choices(data, "samples", SEEDS),
            centred(data.loc[data.var(axis=1).rank(ascending=False) <= GENES].to_numpy()),
        )
        ward = fcluster(linkage(np.sqrt(pdist(genes.T, "correlation")), "ward"), 3, "maxclust")
        ours = [rand(classes, found[0]), mean_rand(classes, found), best_level(classes, found[0])]
        peers = [adjusted_rand_score(classes, labels) for labels in (_usual_answer(genes)[0], ward)]
        return [name, data.shape[1], classes.nunique(), answer(found[0])], ours + peers

    ours = ["choose", f"mean of {len(SEEDS)} seeds", "best level"]
    print_table(["data", "samples", "classes", "answer", *ours, "ConsensusClusterPlus", "Ward, k = 3"], map(row, files))


def planted_classes(folder: Path) -> None:
    """Each class shifts every gene a little, on top of correlated noise."""

    def rows() -> Iterator[Row]:
        for sizes, shift in PLANTED:
            matrix, classes = planted(sizes, shift, 0)
            (found,) = choices(matrix, "samples", [1])
            yield [", ".join(map(str, sizes)), shift, answer(found)], [rand(classes, found), best_level(classes, found)]

    print_table(["class sizes", "shift", "answer", "choose", "best level"], rows())


def gaussian(folder: Path) -> None:
    """ConsensusClusterPlus gives no verdict. Its users take the k of least ambiguity, and judge its consensus."""
    print_header(
        "samples", f"choose, on {NULL_SEEDS} datasets", "ConsensusClusterPlus's k", "its consensus within them"
    )
    for samples, factors in ((60, 5), (30, 2)):
        matrices = [correlated_noise(samples, seed, factors) for seed in range(NULL_SEEDS)]
        found = [choices(matrix, "samples", [seed])[0] for seed, matrix in enumerate(matrices)]
        labels, within = zip(*map(_usual_answer, matrices), strict=True)
        counts = [len(set(clusters)) for clusters in labels]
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


def _usual_answer(matrix: Floats) -> tuple[Ints, float]:
    reference = in_r(centred(matrix), "average")
    matrices = np.split(reference["consensus"], reference["labels"].shape[1])
    best = int(np.argmin(list(map(ambiguity, matrices))))
    together = (reference["labels"][:, best] == reference["labels"][:, [best]]) & ~np.eye(matrix.shape[1], dtype=bool)
    return reference["labels"][:, best].astype(int), matrices[best][together].mean()
