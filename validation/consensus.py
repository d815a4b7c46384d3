"""Consensus matrices against ConsensusClusterPlus's, on the resamples that it drew."""

from collections.abc import Iterator, Mapping

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.candidates import candidate_algorithms
from clustrobust.data.missing import fill_missing
from clustrobust.selection.clusterer import SubsetClusterer
from clustrobust.selection.samples import consensus_of, reruns_of
from validation.harness import Check, run_r
from validation.sweeps import demo_matrix, store_reference

R_PACKAGES = ["ConsensusClusterPlus"]
IN_R = {"ward": ("ward.D2", "euclidean"), "average": ("average", "pearson"), "complete": ("complete", "pearson")}
FEWEST_SAMPLES, STORED_DRAWS = 12, 20


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in datasets.items():
        if matrix.shape[1] < FEWEST_SAMPLES:
            continue
        for linkage in IN_R:
            reference = in_r(centred(matrix), linkage)
            error = np.abs(our_consensus(centred(matrix), linkage, reference["draws"]) - reference["consensus"]).max()
            yield Check("consensus", f"{name}, {linkage}", "equal for k = 2 to 8", f"{error:.1g} apart", error < 1e-12)


def store() -> None:
    for linkage in IN_R:
        reference = in_r(centred(demo_matrix("golub")), linkage, STORED_DRAWS)
        store_reference("consensus", linkage, reference["consensus"])
        store_reference("consensus", "draws", reference["draws"])  # the same for each linkage


def centred(genes: Floats) -> Floats:
    return fill_missing(genes) - np.nanmean(genes, axis=1, keepdims=True)


def in_r(genes: Floats, linkage: str, draws: int = 100) -> dict[str, Floats]:
    return run_r("consensus", R_PACKAGES[0], {"matrix": genes}, [*IN_R[linkage], draws])


def our_consensus(genes: Floats, linkage: str, draws: Floats | Ints) -> Floats:
    """The matrices for k = 2 to 8, one below the other."""
    (algorithm,) = candidate_algorithms({linkage: {"values": list(range(2, 9))}}, [linkage], "samples")
    clusterer = SubsetClusterer(linkage, algorithm.plan, 0)
    reruns = reruns_of(clusterer, np.ascontiguousarray(genes.T), draws.astype(int), [])
    return np.vstack(list(map(consensus_of, reruns)))
