"""Reading Cell Ranger's counts: a folder of three files, or one h5 file."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import csr_array, hstack
from threadpoolctl import threadpool_limits

from clustrobust.errors import InputError
from clustrobust.io.single_cell.contents import GENE_EXPRESSION, MAIN, Cells, Layer, check_value_count
from clustrobust.io.single_cell.files import Triplet
from clustrobust.io.text import Text, read_content

_MATRIX_DATASETS = {"barcodes", "data", "indices", "indptr", "shape"}


def read_triplet(files: Triplet) -> Cells:
    barcodes, features = [row[0] for row in _rows(files.barcodes)], _rows(files.features)
    try:
        check_value_count(files.matrix, mminfo(files.matrix)[2])
        with threadpool_limits(1):
            by_gene = mmread(files.matrix)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{files.matrix} is damaged or cut off ({error}). Get a new copy.") from error
    by_gene = by_gene.astype(np.float32, copy=False)
    # Some converters write a row for each cell.
    is_transposed = by_gene.shape == (len(barcodes), len(features)) and len(barcodes) != len(features)
    ids, symbols, types = ([row[at] if at < len(row) else "" for row in features] for at in range(3))
    layer = Layer(MAIN, csr_array(by_gene if is_transposed else by_gene.T), ids, symbols, types)
    return Cells(str(files.matrix), barcodes, {MAIN: layer})


def _rows(path: Path) -> list[list[str]]:
    content = read_content(path)
    if not isinstance(content, Text):
        raise InputError(f"{path} is a workbook or a zip file. Give it as Cell Ranger wrote it.")
    lines = [line for line in content.lines if line.strip()]
    return [[cell.strip().strip('"') for cell in line.split("\t")] for line in lines]  # the R language adds quotes


def matrix_groups(file: Mapping[str, Any]) -> list[Any]:
    """Cell Ranger 3 and later write one group, and earlier versions one for each genome."""
    return [group for group in file.values() if hasattr(group, "keys") and set(group) >= _MATRIX_DATASETS]


def read_h5(path: Path, groups: list[Any]) -> Cells:
    """The genes of several genomes are put side by side."""
    check_value_count(path, sum(len(group["data"]) for group in groups))
    barcodes = _texts(groups[0]["barcodes"])
    if any(_texts(group["barcodes"]) != barcodes for group in groups[1:]):
        raise InputError(f"{path}: its genomes have different cells. Give one genome's folder with matrix.mtx instead.")
    features = [feature for group in groups for feature in _features(group)]
    matrices = list(map(_counts, groups))
    counts = hstack(matrices, format="csr") if len(matrices) > 1 else matrices[0]
    ids, symbols, types = ([feature[at] for feature in features] for at in range(3))
    return Cells(str(path), barcodes, {MAIN: Layer(MAIN, counts, ids, symbols, types)})


def _counts(group: Any) -> csr_array:
    """The file has genes x cells by columns, which is cells x genes by rows."""
    arrays = (group["data"].astype(np.float32), group["indices"].astype(np.int32), group["indptr"].astype(np.int32))
    counts = csr_array(tuple(array[:] for array in arrays), tuple(group["shape"][:][::-1]))
    counts.check_format()
    return counts


def _features(group: Any) -> list[tuple[str, ...]]:
    if "features" in group:
        return list(zip(*(_texts(group["features"][name]) for name in ("id", "name", "feature_type")), strict=True))
    names = zip(_texts(group["genes"]), _texts(group["gene_names"]), strict=True)
    return [(gene, symbol, GENE_EXPRESSION) for gene, symbol in names]


def _texts(dataset: Any) -> list[str]:
    return dataset.asstr("utf-8", "replace")[:].tolist()
