"""The paper's own numbers, which serve for comparison alone."""

import csv
import functools

from clustrobust.study.bundle import ROOT

PUBLISHED = ROOT / "resources" / "published.tsv"
LINKAGES = ("average", "complete", "mcquitty", "ward")
OTHERS = ("click", "som", "kmeans", "nnn", "qt", "wgcna")
SCORED = (*LINKAGES, "hierarchical", "paraclique", *OTHERS)


@functools.cache
def published_rows() -> dict[str, dict[str, str]]:
    with PUBLISHED.open(encoding="utf-8", newline="") as stream:
        return {row["dataset"]: row for row in csv.DictReader(stream, delimiter="\t")}


def published_value(dataset: str, quantity: str) -> float | None:
    column = {"hierarchical": "hierarchical_mean", "spectral_threshold": "threshold"}.get(quantity, quantity)
    text = published_rows()[dataset][column]
    return None if text == "NA" else float(text)
