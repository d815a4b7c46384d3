"""Checking a caller's arguments, and converting them to the values, gene sets and tables that the library uses."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.schema import load_schema, validated
from clustrobust.algorithms.candidates import ITEMS
from clustrobust.data.dataframe import as_frame
from clustrobust.data.expression import Expression
from clustrobust.data.prepare import new_samples
from clustrobust.errors import InputError
from clustrobust.io.gene_sets import GeneSet, read_gene_sets
from clustrobust.io.gene_sets.term_table import CountMatches
from clustrobust.io.notes import Notes
from clustrobust.io.read import read_source
from clustrobust.io.sample_table import Named, SampleTable, Traits, read_sample_table, sample_table_of
from clustrobust.io.source import ReadOptions, Source
from clustrobust.selection.constraints import Constraints

_SCHEMAS = {
    "seed": {"type": "integer", "minimum": 0},
    "threads": {"type": "integer", "minimum": 1},
    "top": {"type": "integer"},
    "min_samples": {"type": "integer", "minimum": 2},
    "threshold": {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    "adjust": {"type": "boolean"},
    "signed": {"type": "boolean"},
    "transpose": {"type": "boolean"},
    "id_column": {"type": "string"},
    "worksheet": {"type": "string"},
    "encoding": {"type": "string"},
    "decimal": {"enum": ["point", "comma"]},
    "items": {"enum": list(ITEMS)},
    "layer": {"type": "string"},
    "embedding": {"type": "string"},
    "algorithms": {"type": "array", "minItems": 1, "items": {"type": "string"}},
    "settings": {"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "object"}},
}


def checked(place: str, **arguments: Any) -> dict[str, Any]:
    """The arguments that are not None, as plain values that fit their schemas."""
    given = {name: plain(value) for name, value in arguments.items() if value is not None}
    return validated(given, {"properties": _SCHEMAS}, place)


def as_lists(values: Any) -> Any:
    """A range, array or the like as a list, and a grid as a dict of lists. Anything else is for a schema to refuse."""
    if isinstance(values, Mapping):
        return {name: as_lists(inner) for name, inner in values.items()}
    if isinstance(values, str) or not isinstance(values, Iterable):
        return plain(values)
    return [value.tolist() if isinstance(value, np.ndarray) else plain(value) for value in values]


def as_strings(given: object) -> list[str] | None:
    """One value or several, as a list of strings."""
    if given is None:
        return None
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [str(given)]
    return [str(value) for value in given]


def plain(value: Any) -> Any:
    """A numpy scalar as a Python one. Anything else is unchanged."""
    return value.item() if isinstance(value, np.generic) else value


def refuse_nan(place: str, settings: Mapping[str, Any]) -> None:
    """A schema cannot refuse NaN, which passes every bound."""
    for name, given in settings.items():
        values = given if isinstance(given, list) else [given]
        if any(isinstance(value, float) and isnan(value) for value in values):
            raise InputError(f"{place}: {name} is NaN. Give a number.")


def as_constraints(given: Mapping[str, Any]) -> Constraints:
    keys = load_schema("config")["properties"]["choose"]["properties"]
    schema = {"additionalProperties": False, "properties": {name: keys[name] for name in Constraints.__annotations__}}
    values = {name: plain(value) for name, value in given.items() if value is not None}
    return Constraints(**validated(values, schema, "choose"))


def item_limit(limits: Mapping[str, Any] | None) -> int:
    """The most genes or cells that are accepted."""
    items = load_schema("config")["properties"]["limits"]["properties"]["items"]
    return validated(limits or {}, {"additionalProperties": False, "properties": {"items": items}}, "limits")["items"]


# Gene sets, sample tables and labels, from a file or from the objects that a caller has.


def as_gene_sets(given: Any, count_matches: CountMatches) -> tuple[list[GeneSet], str]:
    """The sets, and what to call them in a message."""
    if isinstance(given, str | os.PathLike):
        notes = Notes()
        sets = read_gene_sets(Path(given).expanduser(), notes, count_matches)
        for warning in notes.warnings:
            warnings.warn(f"{given}: {warning}", stacklevel=3)
        return sets, str(given)
    if not isinstance(given, Mapping) or not given:
        raise InputError("gene_sets: give the name of a file of gene sets, or a dict of each set's name and its genes.")
    return [GeneSet(str(name), "", frozenset(as_strings(genes) or ())) for name, genes in given.items()], "gene_sets"


def as_sample_table(given: Any) -> SampleTable:
    if isinstance(given, str | os.PathLike):
        return read_sample_table(Path(given).expanduser())
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise InputError("sample_table: give a file's name, or a DataFrame with a row for each sample.")
    frame = pd.DataFrame(given)
    if frame.index.names == [None] and frame.index.dtype.kind not in "iu":  # and so does not just number the rows
        frame = frame.rename_axis("item")
    frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.has_duplicates:
        frame = frame.iloc[:, 1:]  # the index was made from a column that is still there
    cells = frame.astype(object).where(frame.notna(), "").map(lambda cell: str(cell).strip())
    return sample_table_of("sample_table", list(map(str, cells)), [column.tolist() for _, column in cells.items()])


def as_labels(given: Any, items: list[str], place: str = "labels") -> list[Named]:
    """Names of files or columns; a Series or DataFrame, matched by its index; or one label for each item, in order."""
    if isinstance(given, pd.Series) and given.name is None:
        given = given.rename(place)
    if isinstance(given, pd.DataFrame | pd.Series):
        return [replace(as_sample_table(given), place=place)]
    names = as_strings(given) or []
    if len(names) == len(items) > 1:
        cells = ["" if pd.isna(value) else name for value, name in zip(given, names, strict=False)]
        return [SampleTable(place, {"item": items, place: cells})]
    return list(names)


def as_clusters(given: Any, items: list[str]) -> Named:
    """The name of a file or a column; a Series or DataFrame, matched by its index; or one label for each item."""
    if isinstance(given, Mapping):
        given = pd.Series(given)
    named = as_labels(given, items, "clusters")
    if len(named) != 1:
        raise InputError(
            f"clusters has {len(named):,} labels, but the data have {len(items):,} rows to label. Give one for each, "
            "or a Series that is indexed by their names."
        )
    return named[0]


def as_new_samples(given: Any, reference: Expression, record: Mapping[str, Any]) -> Expression:
    """From a file, a DataFrame or one sample's Series, on the scale of the `reference`."""
    if isinstance(given, str | os.PathLike):
        source = read_source(path := Path(given).expanduser(), ReadOptions(may_be_one_sample=True))
        new = new_samples(path, source, "auto", reference, record)
    else:
        frame = as_frame(given.to_frame() if isinstance(given, pd.Series) else given)
        ids, symbols = list(map(str, frame.index)), frame.attrs.get("symbols", {})
        values = frame.to_numpy(dtype=object, na_value=np.nan).astype(float)
        source = Source(ids, [symbols.get(gene, "") for gene in ids], list(map(str, frame.columns)), values, Notes())
        if frame.attrs.get("preparation", {}).get("scale") == "rows":
            raise InputError("predict: the new samples were standardised by gene. Read them without scale='rows'.")
        new = new_samples(Path("new"), source, "auto", reference, record)
    for warning in source.notes.warnings:
        warnings.warn(warning, stacklevel=3)
    return new


def geo_sample_groups(data: Expression, record: Mapping[str, Any]) -> Traits:
    """A GEO DataSet's sample groups. The caller may have dropped or reordered samples since they were read."""
    names, groups = record.get("sample_names", []), record.get("sample_groups", {})
    if not set(data.samples) <= set(names):
        return {}
    return {factor: [levels[names.index(sample)] for sample in data.samples] for factor, levels in groups.items()}
