"""Gene sets and sample tables, from a file or from the objects that a caller has."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust.api.arguments import texts
from clustrobust.data.gene_sets import GeneSet, read_gene_sets
from clustrobust.data.sample_table import SampleTable, read_sample_table
from clustrobust.errors import InputError


def as_gene_sets(given: Any) -> tuple[list[GeneSet], str]:
    """The sets, and what to call them in a message."""
    if isinstance(given, str | os.PathLike):
        return read_gene_sets(Path(given).expanduser()), str(given)
    if not isinstance(given, Mapping) or not given:
        raise InputError("gene_sets: give the name of a GMT file, or a dict of each set's name and its genes.")
    return [GeneSet(str(name), "", frozenset(texts(genes) or ())) for name, genes in given.items()], "gene_sets"


def as_sample_table(given: Any) -> SampleTable:
    if isinstance(given, str | os.PathLike):
        return read_sample_table(Path(given).expanduser())
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise InputError("sample_table: give a file's name, or a DataFrame with a row for each sample.")
    frame = pd.DataFrame(given).reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "").map(str)
    if cells.columns.has_duplicates:
        cells = cells.iloc[:, 1:]  # the index was made from a column that is still there
    return SampleTable("sample_table", {str(name): column.tolist() for name, column in cells.items()})
