"""The numbers that the paper published. They are used only for comparison, never as input."""

import functools

from clustrobust.algorithms.hierarchical import HIERARCHICAL, LINKAGES
from clustrobust.files import read_tsv
from clustrobust.installation import ROOT

PUBLISHED = ROOT / "resources" / "published.tsv"
PAPER_DATASETS = 24
USED_FOR_DEFAULTS = ("GDS2267", "GDS777")  # so agreement with the paper on them is not independent evidence
DIGITISING_ERROR = 0.005  # how far a value read off the paper's figures may be from the true one


OTHER_ALGORITHMS = ("click", "som", "kmeans", "nnn", "qt", "wgcna")
PAPER_ALGORITHMS = (*LINKAGES, HIERARCHICAL, "paraclique", *OTHER_ALGORITHMS)


@functools.cache
def published_rows() -> dict[str, dict[str, str]]:
    return {row["dataset"]: row for row in read_tsv(PUBLISHED)}


def published_column(quantity: str) -> str:
    """The column that holds an algorithm's R, or a property of the graph."""
    return {HIERARCHICAL: "hierarchical_mean", "spectral_threshold": "threshold"}.get(quantity, quantity)


def published_value(dataset: str, quantity: str) -> float | None:
    text = published_rows()[dataset][published_column(quantity)]
    return None if text == "NA" else float(text)
