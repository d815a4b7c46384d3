"""A prepared matrix as a DataFrame, and back."""

import os
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from clustrobust.data.expression import Expression
from clustrobust.data.missing import usable_rows
from clustrobust.data.prepare import FEWEST, LARGEST_VALUE, minimum_samples
from clustrobust.errors import InputError


class Shared(dict[str, Any]):
    """pandas copies `attrs` deeply for every column that it hands out, which would be slow for a list of genes."""

    def __deepcopy__(self, memo: object) -> "Shared":
        return self


def prepared_frame(expression: Expression, record: dict[str, Any]) -> pd.DataFrame:
    """The usable items under their ids, with the record of their preparation."""
    index = pd.Index(expression.items, name="item")[expression.rows]
    frame = pd.DataFrame(expression.matrix, index=index, columns=expression.samples, copy=False)
    frame.attrs["preparation"] = Shared(record)
    named = ((expression.items[row], expression.symbols[row]) for row in expression.rows)
    frame.attrs["symbols"] = Shared((item, symbol) for item, symbol in named if symbol)
    return frame


def as_frame(data: Any) -> pd.DataFrame:
    """An array, nested list or DataFrame as a DataFrame of numbers."""
    if isinstance(data, str | os.PathLike):
        raise InputError("data is a matrix, not a file's name. Pass clustrobust.read(path).")
    if issparse(data):
        raise InputError("data is a sparse matrix. Pass data.toarray().")
    if isinstance(data, pd.DataFrame):
        frame = data
    else:
        array = np.asanyarray(data, dtype=None if hasattr(data, "__array__") else object)
        if array.ndim != 2:
            raise InputError(f"data must have a row per item and a column per sample; its shape is {array.shape}.")
        frame = pd.DataFrame(array)
    for name, column in frame.items():
        if (
            column.dtype.kind not in "biuf"
            and column.dropna().infer_objects().dtype.kind not in "biuf"
            and column.count()
        ):
            raise InputError(f"data: column {name!r} does not hold numbers. Drop it, or make it the index.")
    return frame


def as_expression(frame: pd.DataFrame, min_samples: int | None = None, *, fewest_samples: int = FEWEST) -> Expression:
    """A copy of the rows that can be clustered, as they stand. The first items are the frame's rows.

    A frame from `read` remembers its `min_samples`, and how many items were set aside, for as long as its shape lasts.
    Those items follow, nameless, because NNN counts them.
    """
    matrix = frame.to_numpy(na_value=np.nan, dtype=object if (frame.dtypes == "object").any() else float).astype(float)
    if (huge := np.abs(matrix) > LARGEST_VALUE).any():
        row, column = np.argwhere(huge)[0]
        place = f"row {frame.index.tolist()[row]!r}, column {frame.columns.tolist()[column]!r}"
        raise InputError(f"data, {place}: {matrix[row, column]:g} cannot be clustered. Write NaN for a gap.")
    item_count, sample_count = matrix.shape
    record = frame.attrs.get("preparation", {})
    same_samples = record.get("samples") == sample_count
    set_aside = record["items"] - item_count if same_samples and record["usable"] == item_count else 0
    if min_samples is None and same_samples:
        min_samples = record["min_samples"]
    if fewest_samples <= sample_count < FEWEST:
        min_samples = sample_count
    else:
        min_samples = minimum_samples("data", sample_count, min_samples)
    rows = np.flatnonzero(usable_rows(matrix, min_samples))
    if len(rows) < FEWEST:
        raise InputError(
            f"data: only {len(rows)} of {item_count:,} rows vary and have {min_samples} values or more, and at least "
            f"{FEWEST} are needed. Items belong in rows, and samples in columns."
        )
    items = [*map(str, frame.index), *[""] * set_aside]
    samples = list(map(str, frame.columns))
    symbols = [frame.attrs.get("symbols", {}).get(item, "") for item in items]
    unusable = {f"constant, or fewer than {min_samples} values": np.setdiff1d(range(item_count), rows).tolist()}
    return Expression(items, symbols, samples, rows, np.ascontiguousarray(matrix[rows]), min_samples, unusable)
