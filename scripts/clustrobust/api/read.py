"""`clustrobust.read`: from a file or a DataFrame to the matrix that the workflow would cluster."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust.api._arguments import as_strings, checked
from clustrobust.data.dataframe import prepare_frame, prepared_frame
from clustrobust.data.prepare import prepare
from clustrobust.errors import InputError
from clustrobust.files import checksum
from clustrobust.io.geo.accessions import is_platform
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.store.layout import name_of

Strings = str | Iterable[str] | None


def read(
    path: Any,
    transform: str = "auto",
    scale: str = "none",
    top: int | None = None,
    min_samples: int | None = None,
    transpose: bool = False,
    *,
    samples: Strings = None,
    drop_rows: Strings = None,
    id_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    symbols: str | os.PathLike[str] | None = None,
    layer: str | None = None,
    embedding: str | None = None,
) -> pd.DataFrame:
    """Read an expression file, and prepare it as the workflow does.

    A message that names a flag, such as `--id-column`, means the argument of that name, `id_column`.

    Parameters
    ----------
    path : str, path, DataFrame or AnnData
        A table (TSV, CSV, xlsx, GCT, PCL or CDT), or a SOFT file or series matrix from GEO, gzipped or not. Or a
        DataFrame, which is read as the same table in a file would be. Or single cells: an h5ad file, Cell Ranger's
        folder or h5 file, or an AnnData object. An object is left unchanged.
    transform : {"auto", "log2", "log2p1", "logcpm", "none"}
        How to put the values on a log scale. "auto" goes by what the file declares, or else by its values.
    scale : {"none", "rows"}
        "rows" gives each gene mean 0 and standard deviation 1.
    top : int, optional
        Keep only this many genes, those with the highest variance.
    min_samples : int, optional
        The fewest measured values that a gene needs, and that two genes must share to have a correlation. By default
        half the samples, and at least 3. For counts, it is also the smallest group of samples whose own genes are
        kept, which by default is 2 samples or a thirtieth of them.
    transpose : bool
        Cluster the file's columns instead of its rows.
    samples : str or list of str, optional
        Shell-style patterns that select samples, such as "LFQ intensity *". One that starts with ! excludes samples.
    drop_rows : str or list of str, optional
        Patterns for the ids of rows to leave out, such as "ERCC-*".
    id_column : str, optional
        The heading of the column of ids.
    worksheet : str, optional
        The name of the workbook's sheet to read.
    encoding : str, optional
        The encoding of a text file, such as "shift_jis".
    decimal : {"point", "comma"}, optional
        The decimal mark, for a file whose numbers all look like 1,234 or 1.234.
    missing : str, number or list of them, optional
        Further values to treat as missing, such as 0 or "Filtered".
    symbols : str or path, optional
        A GEO platform's file, or a table of ids and gene symbols.
    layer, embedding : str, optional
        For single cells, the matrix to start from, or the entry of `obsm` to take. By default the counts.

    Returns
    -------
    DataFrame
        The genes that passed filtering x samples, in the file's order and with its ids. Missing values are NaN.
        `attrs["preparation"]` says what was done and what was left out, and `attrs["symbols"]` maps ids to gene
        symbols. For single cells, the table is cells x principal components.

    Warns
    -----
    UserWarning
        For each possible problem with the file, such as values that look linear and were not log-transformed.

    Notes
    -----
    The file is read and transformed. Genes are filtered out if they are constant, barely expressed, have too many
    missing values or are not among the `top`, and the rest are scaled. Time and memory grow with genes x samples.
    docs/how-to/data.md gives each rule.
    """
    is_file, is_frame = isinstance(path, str | os.PathLike), isinstance(path, pd.DataFrame)
    if not (is_file or is_frame or is_anndata(path)):
        raise InputError(f"read takes a file's name, a DataFrame or an AnnData object, not a {type(path).__name__}.")
    options = checked(
        "read",
        top=top,
        min_samples=min_samples,
        transpose=transpose,
        samples=as_strings(samples),
        drop_rows=as_strings(drop_rows),
        id_column=id_column,
        worksheet=worksheet,
        encoding=encoding,
        decimal=decimal,
        missing=as_strings(missing),
    )
    options |= {"transform": transform, "scale": scale, "symbols": _symbols_file(symbols)}
    cell_options = checked("read", layer=layer, embedding=embedding)
    source = Path(path).expanduser() if is_file else path
    if holds_cells(source) if is_file else not is_frame:
        from clustrobust.data.prepare_cells import prepare_cells  # slow to import, and no table needs it

        expression, record, _ = prepare_cells(source, options | cell_options)
    elif cell_options:
        name = path if is_file else "A DataFrame"
        raise InputError(f"{name} is not an h5ad file, so it has no {next(iter(cell_options))}. Leave that out.")
    else:
        expression, record = prepare(source, **options) if is_file else prepare_frame(source, **options)
    for warning in record["warnings"]:
        warnings.warn(f"{path}: {warning}" if is_file else warning, stacklevel=2)
    file = {"dataset": name_of(source), "sha256": checksum(source)} if is_file else {}
    return prepared_frame(expression, record, file)


def _symbols_file(given: str | os.PathLike[str] | None) -> Path | None:
    file = Path(given).expanduser() if given else None
    if file and is_platform(str(file)) and not file.exists():
        raise InputError(
            f"read does not download platforms. Download the file of {file} from GEO, such as {file}.annot.gz, and "
            "pass its path as symbols."
        )
    return file
