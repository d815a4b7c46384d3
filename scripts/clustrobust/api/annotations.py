"""Gene sets, sample tables and labels, from a file or from the objects that a caller has."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust.api.arguments import texts
from clustrobust.data.expression import Expression
from clustrobust.data.gene_sets import GeneSet, read_gene_sets
from clustrobust.data.labels import Named
from clustrobust.data.sample_table import SampleTable, Traits, read_sample_table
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


def as_labels(given: Any, items: list[str]) -> list[Named]:
    """Names of files or columns; a Series or DataFrame, matched by its index; or one label for each item, in order."""
    if isinstance(given, pd.DataFrame | pd.Series):
        return [replace(as_sample_table(given), place="labels")]
    names = texts(given) or []
    return [SampleTable("labels", {"item": items, "labels": names})] if len(names) == len(items) else list(names)


def own_groups(data: Expression, record: Mapping[str, Any]) -> Traits:
    """A DataSet's factors. The caller may have dropped or reordered samples since they were read."""
    names, groups = record.get("sample_names", []), record.get("sample_groups", {})
    if not set(data.samples) <= set(names):
        return {}
    return {factor: [levels[names.index(sample)] for sample in data.samples] for factor, levels in groups.items()}
