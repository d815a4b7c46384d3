"""From an expression file to the matrix that is clustered, with a record of what was done and set aside."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.arrays import Bools, Floats
from clustrobust.data.expression import Expression
from clustrobust.data.read import read_source
from clustrobust.data.rows import usable_rows
from clustrobust.data.source import Source, listing
from clustrobust.data.transform import TRANSFORMS, choose_transform, log2, log_cpm
from clustrobust.errors import InputError

SCALES = ("none", "rows")
FEWEST = 3  # samples for a correlation to mean anything, and items for there to be a choice of clusters
LARGEST_VALUE = 1e100  # sums of squares must stay finite
_SAMPLE_ACCESSION = re.compile(r"GSM\d+|[SED]RR\d+")


def prepare(
    path: Path,
    *,
    transform: str = "auto",
    min_samples: int | None = None,
    scale: str = "none",
    top: int | None = None,
    transpose: bool = False,
) -> tuple[Expression, dict[str, Any]]:
    """Read, transform, set rows aside and scale, in that order; and give the row of the `datasets` table.

    Each item counts once: as usable, filtered (by CPM or `top`), too sparse or constant.
    """
    _check_options(path, transform, min_samples, scale, top)
    source = _oriented(read_source(path, transposed=transpose), transpose)
    source, warnings = _without_infinities(path, source)
    items, samples = source.matrix.shape
    min_samples = minimum_samples(path, samples, min_samples)
    choice = choose_transform(source, transform)
    matrix, expressed = _transformed(path, source, choice.transform)
    non_positive = int(np.count_nonzero(source.matrix <= 0)) if choice.transform == "log2" else 0

    dense = np.count_nonzero(~np.isnan(matrix), axis=1) >= min_samples
    varying = usable_rows(matrix, min_samples)
    too_sparse, constant = int(np.sum(expressed & ~dense)), int(np.sum(expressed & dense & ~varying))
    rows = np.flatnonzero(expressed & varying)
    if len(rows) < FEWEST:
        raise InputError(
            f"{path}: only {len(rows)} of {items:,} items can be clustered, and at least {FEWEST} are needed. With "
            f"transform {choice.transform}, {too_sparse:,} have fewer than {min_samples} values, {constant:,} are "
            f"constant and {np.sum(~expressed):,} are under 1 CPM. Check transform, min_samples and transpose."
        )
    if top is not None:
        rows = np.sort(rows[np.argsort(-np.nanvar(matrix[rows], axis=1, ddof=1), kind="stable")[:top]])
    matrix = np.ascontiguousarray(matrix[rows])
    if scale == "rows":
        matrix -= np.nanmean(matrix, axis=1, keepdims=True)
        matrix /= np.nanstd(matrix, axis=1, ddof=1, keepdims=True)

    warnings = source.warnings + _orientation_warnings(source, transpose) + warnings + choice.warnings
    if 10 * non_positive > source.matrix.size:
        warnings.append(
            f"log2 turned {non_positive / source.matrix.size:.0%} of the values, those not above 0, into gaps."
        )
    if empty := [source.samples[at] for at in np.flatnonzero(np.isnan(matrix).all(axis=0))]:
        warnings.append(f"Samples with no value in any usable item: {listing(empty)}.")
    record = {
        "items": items,
        "samples": samples,
        "transform": choice.transform,
        "transform_reason": choice.reason,
        "scale": scale,
        "min_samples": min_samples,
        "usable": len(rows),
        "too_sparse": too_sparse,
        "constant": constant,
        "filtered": items - len(rows) - too_sparse - constant,
        "non_positive": non_positive,
        "gaps": int(np.count_nonzero(np.isnan(matrix))),
        "organism": source.organism,
        "warnings": warnings,
    }
    return Expression(source.items, source.symbols, source.samples, rows, matrix, min_samples), record


def _check_options(path: Path, transform: str, min_samples: int | None, scale: str, top: int | None) -> None:
    for name, word, allowed in (("transform", transform, TRANSFORMS), ("scale", scale, SCALES)):
        if word not in allowed:
            raise InputError(f"{path}: {name} is {word!r}. Choose from {', '.join(allowed)}.")
    for name, count, least in (("min_samples", min_samples, 2), ("top", top, FEWEST)):
        if count is not None and count < least:
            raise InputError(f"{path}: {name} is {count}. It must be at least {least}.")


def _oriented(source: Source, transpose: bool) -> Source:
    if not transpose:
        return source
    blank = [""] * len(source.samples)
    return replace(source, items=source.samples, symbols=blank, samples=source.items, matrix=source.matrix.T.copy())


def _orientation_warnings(source: Source, transpose: bool) -> list[str]:
    items, samples = source.matrix.shape
    if transpose or not source.is_table:
        return []
    if samples > items or all(map(_SAMPLE_ACCESSION.match, source.items)):
        return [
            f"The table looks transposed: {items:,} rows, {samples:,} columns. Rows are clustered; if the genes "
            "are its columns, set transpose."
        ]
    return []


def _without_infinities(path: Path, source: Source) -> tuple[Source, list[str]]:
    """R and pandas write the logarithm of zero as -Inf."""
    infinite = np.abs(source.matrix) > LARGEST_VALUE
    if (infinite | np.isnan(source.matrix)).all():
        raise InputError(f"{path}: every value is missing.")
    if not infinite.any():
        return source, []
    warning = f"{infinite.sum():,} infinite values were read as gaps."
    return replace(source, matrix=np.where(infinite, np.nan, source.matrix)), [warning]


def minimum_samples(path: Path | str, samples: int, requested: int | None) -> int:
    if samples < FEWEST:
        raise InputError(f"{path}: only {samples} samples, and correlations need at least {FEWEST}.")
    if requested is not None and requested > samples:
        raise InputError(f"{path}: min_samples is {requested}, but there are only {samples} samples. Lower it.")
    return max(FEWEST, (samples + 1) // 2) if requested is None else requested


def _transformed(path: Path, source: Source, transform: str) -> tuple[Floats, Bools]:
    """The transformed matrix, and the rows that the transform's own filter keeps."""
    if transform != "logcpm":
        return log2(source.matrix) if transform == "log2" else source.matrix, np.ones(len(source.items), bool)
    if len(negative := np.argwhere(source.matrix < 0)):
        row, column = negative[0]
        raise InputError(
            f"{path}, row {source.items[row]!r}, column {source.samples[column]!r}: {source.matrix[row, column]:g} "
            "is negative, so these are not counts. Choose another transform than logcpm."
        )
    return log_cpm(source.matrix)
