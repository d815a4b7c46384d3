"""The five datasets that have known gene sets, each indexed by the ids that those sets use."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import clustrobust
from clustrobust.io.gene_sets import read_gene_sets
from validation.sweeps import DEMO

TOP = 3000  # most variable genes
NAMES = ("Spellman", "Cho", "yeast RNA-seq", "GDS2267", "E. coli")
CELL_CYCLE = NAMES[:3]
FILES = (
    *("yeast_cellcycle_rnaseq_counts.tsv.gz", "GSE3431_series_matrix.txt.gz", "truth/gpl90_probe_to_orf.tsv"),
    *("truth/precise278_log_tpm.tsv.gz", "truth/precise278_samples.tsv"),
    *("truth/yeast_goslim.gmt", "truth/ecoli_regulons.gmt"),
)


class Dataset(NamedTuple):
    matrix: pd.DataFrame
    gene_sets: list[frozenset[str]]
    sample_table: Path | None = None


def load(name: str, folder: Path) -> Dataset:
    counts, series, probes, coli, coli_samples, *set_files = (folder / file for file in FILES)
    go, regulons = ([gene_set.genes for gene_set in read_gene_sets(file)] for file in set_files)
    match name:
        case "yeast RNA-seq":
            return Dataset(clustrobust.read(counts, top=TOP), go)
        case "GDS2267":
            return Dataset(_by_orf(clustrobust.read(series), pd.read_csv(probes, sep="\t", index_col=0)["orf"]), go)
        case "E. coli":
            return Dataset(clustrobust.read(coli, transform="none"), regulons, coli_samples)
    demo = clustrobust.read(DEMO / f"{name.lower()}.tsv.gz", transform="none")
    return Dataset(demo.rename(index=lambda gene: gene.partition("/")[0].upper()), go)


def _by_orf(probes: pd.DataFrame, orfs: pd.Series) -> pd.DataFrame:
    """The most variable ORFs, each by its most variable probe."""
    ranked = orfs.reindex(probes.var(axis=1).sort_values(ascending=False, kind="stable").index).dropna()
    kept = probes.index[probes.index.isin(ranked.drop_duplicates().index[:TOP])]
    return pd.DataFrame(probes.loc[kept].to_numpy(), orfs[kept].tolist(), probes.columns)
