"""The nine datasets that have known gene sets, each cut to its most variable genes and indexed as those sets are."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import clustrobust
from clustrobust.io.gene_sets import read_gene_sets
from validation.sweeps import DEMO

TOP = 3000  # most variable genes
CELL_CYCLE = ("Spellman", "Cho", "yeast RNA-seq")
FURTHER = ("selongatus", "human-blood", "mouse-liver", "saureus")  # each has its files in benchmarks/genes/
NAMES = (*CELL_CYCLE, "GDS2267", "E. coli", *FURTHER)
_COUNTS, _SERIES = "yeast_cellcycle_rnaseq_counts.tsv.gz", "GSE3431_series_matrix.txt.gz"
_PROBES, _GO = "truth/gpl90_probe_to_orf.tsv", "truth/yeast_goslim.gmt"
_COLI, _COLI_SAMPLES = "truth/precise278_log_tpm.tsv.gz", "truth/precise278_samples.tsv"
_REGULONS = "truth/ecoli_regulons.gmt"
FILES = (
    *(_COUNTS, _SERIES, _PROBES, _GO, _COLI, _COLI_SAMPLES, _REGULONS),
    *(f"benchmarks/genes/{name}.{ending}" for name in FURTHER for ending in ("tsv.gz", "gmt")),
)


class Dataset(NamedTuple):
    matrix: pd.DataFrame
    gene_sets: list[frozenset[str]]
    sample_table: Path | None = None


def load(name: str, folder: Path) -> Dataset:
    if name in FURTHER:
        values, sets, table = (folder / f"benchmarks/genes/{name}.{end}" for end in ("tsv.gz", "gmt", "samples.tsv"))
        return Dataset(clustrobust.read(values, "none", top=TOP), _sets(sets), table if table.exists() else None)
    if name == "E. coli":
        matrix = clustrobust.read(folder / _COLI, "none", top=TOP)
        return Dataset(matrix, _sets(folder / _REGULONS), folder / _COLI_SAMPLES)
    if name == "yeast RNA-seq":
        matrix = clustrobust.read(folder / _COUNTS, top=TOP)
    elif name == "GDS2267":
        matrix = _by_orf(
            clustrobust.read(folder / _SERIES), pd.read_csv(folder / _PROBES, sep="\t", index_col=0)["orf"]
        )
    else:
        matrix = clustrobust.read(DEMO / f"{name.lower()}.tsv.gz", "none", top=TOP)
        matrix = matrix.rename(index=lambda gene: gene.partition("/")[0].upper())
    return Dataset(matrix, _sets(folder / _GO))


def _sets(file: Path) -> list[frozenset[str]]:
    return [gene_set.genes for gene_set in read_gene_sets(file)]


def _by_orf(probes: pd.DataFrame, orfs: pd.Series) -> pd.DataFrame:
    """The most variable ORFs, each by its most variable probe."""
    ranked = orfs.reindex(probes.var(axis=1).sort_values(ascending=False, kind="stable").index).dropna()
    kept = probes.index[probes.index.isin(ranked.drop_duplicates().index[:TOP])]
    return pd.DataFrame(probes.loc[kept].to_numpy(), orfs[kept].tolist(), probes.columns)
