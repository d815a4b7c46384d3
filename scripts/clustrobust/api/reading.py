"""`clustrobust.read`: from a file to the matrix that the workflow would cluster."""

import os
import warnings
from pathlib import Path

import pandas as pd

from clustrobust.api.arguments import checked
from clustrobust.data.frame import prepared_frame
from clustrobust.data.prepare import prepare
from clustrobust.errors import InputError


def read(
    path: str | os.PathLike[str],
    transform: str = "auto",
    scale: str = "none",
    top: int | None = None,
    min_samples: int | None = None,
    transpose: bool = False,
) -> pd.DataFrame:
    """Read an expression file, and prepare it as the workflow does.

    Parameters
    ----------
    path : str or path
        A table (TSV, CSV or xlsx), a GEO DataSet SOFT file or a GEO series matrix, gzipped or not.
    transform : {"auto", "log2", "logcpm", "none"}
        How to put the values on a log scale. "auto" goes by what the file declares, or else by its values.
    scale : {"none", "rows"}
        "rows" gives each item mean 0 and standard deviation 1.
    top : int, optional
        Keep only this many items, those of highest variance.
    min_samples : int, optional
        The fewest values that an item needs, and that two must share to have a correlation. By default half the
        samples, and at least 3.
    transpose : bool
        Cluster the file's columns instead of its rows.

    Returns
    -------
    DataFrame
        Usable items x samples, in the file's order and under its ids, with NaN for a gap. `attrs["preparation"]` says
        what was done, and how many items were set aside.

    Warns
    -----
    UserWarning
        For each doubt about the file, such as values that look linear and were left unlogged.

    Notes
    -----
    The file is read and transformed; items that are constant, too sparse or filtered are set aside; the rest are
    scaled. Time and memory grow with items x samples. docs/data.md gives each rule.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read takes a file's name, not a {type(path).__name__}. A matrix can go straight to sweep.")
    options = checked("read", top=top, min_samples=min_samples, transpose=transpose)
    expression, record = prepare(Path(path).expanduser(), transform=transform, scale=scale, **options)
    for warning in record["warnings"]:
        warnings.warn(f"{path}: {warning}", stacklevel=2)
    return prepared_frame(expression, record)
