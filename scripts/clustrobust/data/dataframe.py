"""Converting between the DataFrames of the Python interface and the `Expression` that is clustered."""

import os
import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from clustrobust._utils.arrays import Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import usable_rows
from clustrobust.data.prepare import LARGEST_VALUE, MIN_SIZE, minimum_samples, prepare
from clustrobust.data.value_summary import ValueSummary
from clustrobust.errors import InputError
from clustrobust.io.text import Text

_NUMERIC_KINDS = "biuf"  # numpy's codes for booleans, integers and floats


class _Uncopied(dict[str, Any]):
    """A dict for `attrs`. pandas deep-copies `attrs` for every column that it hands out, which is slow for genes."""

    def __deepcopy__(self, memo: object) -> "_Uncopied":
        return self


def prepared_frame(expression: Expression, record: dict[str, Any], file: Mapping[str, Any]) -> pd.DataFrame:
    """The usable genes or cells, indexed by id, with their symbols and the record of their preparation in `attrs`.

    `file` has the dataset's name and checksum, if it was read from one.
    """
    index = pd.Index(expression.items, name="item")[expression.rows]
    frame = pd.DataFrame(expression.matrix, index=index, columns=expression.samples, copy=False)
    everything = {name: getattr(expression, name) for name in ("items", "symbols", "filtered_out")}
    frame.attrs["input"] = _Uncopied(everything, rows=expression.rows.tolist(), digest=_digest(frame), file=dict(file))
    frame.attrs["preparation"] = _Uncopied(record)
    named = ((expression.items[row], expression.symbols[row]) for row in expression.rows)
    frame.attrs["symbols"] = _Uncopied((item, symbol) for item, symbol in named if symbol)
    return frame


def _digest(frame: pd.DataFrame) -> int:
    return zlib.crc32(np.ascontiguousarray(frame.to_numpy(float, na_value=np.nan)).data)


def as_input(frame: pd.DataFrame) -> tuple[Expression, dict[str, Any], Ints]:
    """As `on_log_scale`, but with the genes that `read` filtered out back in place; and where the frame's rows are.

    The record's `origin` says whether the values are as they were "read", have been "changed" since, or were "given".
    """
    (genes, record), read = on_log_scale(frame), frame.attrs.get("input")
    rows = np.arange(min(len(frame), len(genes.items)))
    origin = "read" if record and "preparation" not in frame.attrs else "changed" if record else "given"
    if read and (len(read["items"]), len(read["rows"])) == (len(genes.items), len(frame)):
        rows = np.array(read["rows"])
        items, symbols = (np.array(read[names], object) for names in ("items", "symbols"))
        items[rows], symbols[rows] = genes.items[: len(rows)], genes.symbols[: len(rows)]
        filtered_out = read["filtered_out"] | {why: rows[at].tolist() for why, at in genes.filtered_out.items()}
        genes = Expression(
            list(items), list(symbols), genes.samples, rows[genes.rows], genes.matrix, genes.min_samples, filtered_out
        )
        origin = "read" if _digest(frame) == read["digest"] else origin
    record = {"transform": "none", "scale": "none", **record, **(read["file"] if read else {}), "origin": origin}
    return genes, record | {"clustered_shape": list(genes.matrix.shape)}, rows


def prepare_frame(frame: pd.DataFrame, **options: Any) -> tuple[Expression, dict[str, Any]]:
    """`prepare` for a DataFrame. It is read as the text of a table, so that all the rules for files apply.

    The ids are the index, unless that only numbers the rows and a column has text.
    """
    has_text = not all(_is_numeric(column) for _, column in frame.items())
    has_ids = not (has_text and isinstance(frame.index, pd.RangeIndex))
    table = frame.set_axis(list(map(str, frame.index))).set_axis(list(map(str, frame.columns)), axis=1)
    heading = str(frame.index.name or "gene")
    text = table.to_csv(sep="\t", index=has_ids, index_label=heading, na_rep="NA", lineterminator="\n")
    if has_ids:
        options["id_column"] = options.get("id_column") or heading
    return prepare(Path("data"), content=Text(text.split("\n"), "utf-8"), **options)


def on_log_scale(frame: pd.DataFrame) -> tuple[Expression, dict[str, Any]]:
    """The genes and the record of their preparation. Counts and other large values are prepared as a file's are."""
    genes, record = as_expression(frame), frame.attrs.get("preparation", {})
    if record:
        return genes, record
    summary = ValueSummary.of(genes.matrix)
    if not summary.is_unlogged:
        if summary.looks_linear:
            warnings.warn(
                "The values do not look log-transformed, but some are negative, so they are clustered as they are. To "
                "transform them, pass clustrobust.read(data, transform='log2').",
                stacklevel=3,
            )
        return genes, record
    try:
        genes, record = prepare_frame(frame)
    except InputError as error:
        raise InputError(f"{error} In Python, such flags are arguments of clustrobust.read(data).") from None
    prepared = (
        f"The values are not on a log scale, so they were prepared as a file's are, with {record['transform']}. To "
        "choose the transform yourself, or none, pass clustrobust.read(data, transform=)."
    )
    for warning in [prepared, *record["warnings"]]:
        warnings.warn(warning, stacklevel=3)
    return genes, record


def labelled_as(names: list[str], given: pd.Index) -> pd.Index:
    """The caller's own labels, which need not be text, unless `on_log_scale` left some of them out."""
    return given if len(names) >= len(given) else pd.Index(names, name=given.name)


def as_frame(data: Any) -> pd.DataFrame:
    """An array, nested list or DataFrame as a DataFrame of numbers."""
    if isinstance(data, str | os.PathLike):
        raise InputError("data must be a matrix, not a file name. Pass clustrobust.read(path).")
    if issparse(data):
        raise InputError("data is a sparse matrix, which is not supported here. Pass data.toarray().")
    if isinstance(data, pd.DataFrame):
        frame = data
    else:
        array = np.asanyarray(data, dtype=None if hasattr(data, "__array__") else object)
        if array.ndim != 2:
            raise InputError(f"data must have a row per gene and a column per sample; its shape is {array.shape}.")
        frame = pd.DataFrame(array)
    for name, column in frame.items():
        if not _is_numeric(column):
            raise InputError(f"data: column {name!r} does not hold numbers. Drop it, or make it the index.")
    return frame


def _is_numeric(column: pd.Series) -> bool:
    """A column of Python objects counts if they are all numbers or missing."""
    if column.dtype.kind in _NUMERIC_KINDS:
        return True
    return column.dropna().infer_objects().dtype.kind in _NUMERIC_KINDS or column.count() == 0


def as_expression(frame: pd.DataFrame, min_samples: int | None = None, *, fewest_samples: int = MIN_SIZE) -> Expression:
    """A copy of the rows that can be clustered, with their values unchanged.

    A frame from `read` remembers its `min_samples` and how many genes were filtered out, unless its shape has changed.
    Those genes are listed after the frame's rows, without names, because NNN counts them.
    """
    dtype = object if (frame.dtypes == "object").any() else float
    matrix = frame.to_numpy(na_value=np.nan, dtype=dtype).astype(float)
    huge = np.abs(matrix) > LARGEST_VALUE
    if huge.any():
        row, column = np.argwhere(huge)[0]
        place = f"row {frame.index.tolist()[row]!r}, column {frame.columns.tolist()[column]!r}"
        raise InputError(f"data, {place}: {matrix[row, column]:g} cannot be clustered. Write NaN for a missing value.")
    item_count, sample_count = matrix.shape
    record = frame.attrs.get("preparation", {})
    same_samples = record.get("samples") == sample_count
    filtered_out = record["items"] - item_count if same_samples and record["usable"] == item_count else 0
    if min_samples is None and same_samples:
        min_samples = record["min_samples"]
    if fewest_samples <= sample_count < MIN_SIZE:
        min_samples = sample_count
    else:
        min_samples = minimum_samples("data", sample_count, min_samples)
    rows = np.flatnonzero(usable_rows(matrix, min_samples))
    if len(rows) < MIN_SIZE:
        raise InputError(
            f"data: only {len(rows)} of {item_count:,} rows vary and have {min_samples} values or more, and at least "
            f"{MIN_SIZE} are needed. Genes belong in rows, and samples in columns."
        )
    items = list(map(str, frame.index)) + [""] * filtered_out
    samples = list(map(str, frame.columns))
    symbols = [frame.attrs.get("symbols", {}).get(item, "") for item in items]
    unusable = {f"constant, or fewer than {min_samples} values": np.setdiff1d(range(item_count), rows).tolist()}
    return Expression(items, symbols, samples, rows, np.ascontiguousarray(matrix[rows]), min_samples, unusable)
