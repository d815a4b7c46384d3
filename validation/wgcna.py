"""WGCNA against R's blockwiseModules."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.wgcna import METHOD
from clustrobust.algorithms.wgcna.eigengenes import screen
from clustrobust.algorithms.wgcna.sweep import modules_by_power
from clustrobust.runs import UNCLUSTERED
from validation.harness import Check, run_r
from validation.sweeps import (
    default_options,
    demo_matrix,
    identical_runs,
    label_table,
    random_matrices,
    robustness_of,
    run_sweep,
    store_reference,
    subset,
)

R_PACKAGES = ["WGCNA"]
POWERS = (2, 6, 14, 30)
SIGNED_POWERS = (6, 12, 30)
LEAST_RAND_INDEX = 0.98
ROBUSTNESS_TOLERANCE = 0.05
R_NAMES = {
    "max_block_size": "maxBlockSize",
    "min_module_size": "minModuleSize",
    "deep_split": "deepSplit",
    "cut_height": "detectCutHeight",
    "merge_height": "mergeCutHeight",
    "network": "networkType",
}
SIGNED = {"network": "signed"}
RANDOM_OPTIONS: list[dict[str, Any]] = [
    {},
    {"deep_split": 4, "min_module_size": 7},
    {"deep_split": 0, "cut_height": 0.97, "merge_height": 0.3},
]
# Name -> demo dataset, powers, options.
STORED: dict[str, tuple[str, Sequence[int], dict[str, Any]]] = {
    "cho": ("cho", POWERS, {}),
    "golub": ("golub", POWERS, {}),
    "spellman": ("spellman", POWERS, {}),
    "spellman-fine": ("spellman", (1, 4), {"deep_split": 4, "min_module_size": 7, "merge_height": 0.3}),
    "golub-blocks": ("golub", (2, 6), {"max_block_size": 800}),
    "spellman-signed": ("spellman", SIGNED_POWERS, SIGNED),
    "golub-signed-blocks": ("golub", (6, 12), SIGNED | {"max_block_size": 800}),
}


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in datasets.items():
        yield _one_block(*subset(name, matrix, 3000), POWERS, {})
        yield _one_block(*subset(name, matrix, 3000), SIGNED_POWERS, SIGNED)
    for (case, matrix), options in zip(random_matrices(len(RANDOM_OPTIONS), 600), RANDOM_OPTIONS, strict=True):
        yield _one_block(case, matrix, (2, 6), options)
    if "GDS2267" in datasets:
        yield from _several_blocks("GDS2267", datasets["GDS2267"])


def store() -> None:
    """Each table holds R's block and then, for each power, its module."""
    for name, (dataset, powers, options) in STORED.items():
        modules, blocks = r_modules(demo_matrix(dataset), powers, options)
        store_reference("wgcna", name, np.column_stack([blocks, modules]))


def r_modules(matrix: Floats, powers: Sequence[int], options: Mapping[str, Any]) -> tuple[Ints, Floats]:
    """Labels (items x powers, -1 for grey), and each item's block."""
    arguments = [f"{R_NAMES[name]}={value}" for name, value in options.items()]
    result = run_r("wgcna", "WGCNA", {"matrix": matrix, "powers": np.array([powers], dtype=float)}, arguments)
    return result["modules"].astype(int) - 1, result["blocks"][:, 0]


def our_modules_in(blocks: Floats, matrix: Floats, powers: Sequence[int], options: Mapping[str, Any]) -> Ints:
    """Our labels (items x powers) when the blocks, the one random step, are R's."""
    genes, samples = screen(matrix)
    members = [np.flatnonzero(blocks[genes] == block) for block in np.unique(blocks[genes])]
    screened, filled = matrix[np.ix_(genes, samples)], {**default_options("wgcna"), **options}
    found = modules_by_power(screened, members, powers, filled, min_samples=3, signed="network" in options)
    labels = np.full((len(matrix), len(powers)), UNCLUSTERED)
    labels[genes] = np.column_stack(list(found))
    return labels


def _one_block(case: str, matrix: Floats, powers: Sequence[int], options: Mapping[str, Any]) -> Check:
    reference, _ = r_modules(matrix, powers, options)
    changed = "".join(f", {name} {value}" for name, value in options.items())
    algorithm = "signed_wgcna" if "network" in options else "wgcna"
    return _agreement(case + changed, label_table(run_sweep(algorithm, matrix, powers, options)), reference)


def _several_blocks(name: str, matrix: Floats) -> Iterator[Check]:
    reference, blocks = r_modules(matrix, METHOD.values, {})
    yield _agreement(f"{name}, in R's blocks", our_modules_in(blocks, matrix, METHOD.values, {}), reference)
    computed = label_table(run_sweep("wgcna", matrix))
    score, reference_score = robustness_of(computed), robustness_of(reference)
    yield Check(
        "wgcna",
        f"{name}, in our blocks",
        f"robustness within {ROBUSTNESS_TOLERANCE}",
        f"{score:.3f} against {reference_score:.3f}",
        abs(score - reference_score) <= ROBUSTNESS_TOLERANCE,
    )


def _agreement(case: str, computed: Ints, reference: Ints) -> Check:
    least = min(map(adjusted_rand_score, computed.T, reference.T))
    return Check(
        "wgcna",
        case,
        f"adjusted Rand index at least {LEAST_RAND_INDEX}, grey included",
        f"least {least:.4f}; {identical_runs(computed, reference)} of {computed.shape[1]} powers identical",
        least >= LEAST_RAND_INDEX,
    )
