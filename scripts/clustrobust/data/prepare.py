"""From an expression file to the matrix that is clustered, with a record of what was done and set aside."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints, keep_rows
from clustrobust.data.expression import Expression
from clustrobust.data.missing import usable_rows
from clustrobust.data.normalize import TRANSFORMS, choose_transform, column_sums, log2, log2p1, log_cpm
from clustrobust.errors import InputError
from clustrobust.io.notes import listing
from clustrobust.io.patterns import Patterns, excepting, flags
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions, Source
from clustrobust.io.symbols import with_symbols

SCALES = ("none", "rows")
FEWEST = 3  # samples for a correlation to mean anything, and items for there to be a choice of clusters
LARGEST_VALUE = 1e100  # sums of squares must stay finite
FIRST_IDS = 5
_BLOCK_ROWS = 4096
_SAMPLE_ACCESSION = re.compile(r"GSM\d+|[SED]RR\d+")


def prepare(
    path: Path,
    *,
    transform: str = "auto",
    min_samples: int | None = None,
    scale: str = "none",
    top: int | None = None,
    transpose: bool = False,
    samples: Sequence[str] | None = None,
    drop_rows: Sequence[str] | None = None,
    id_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
    decimal: str | None = None,
    symbols: Path | None = None,
) -> tuple[Expression, dict[str, Any]]:
    """Read, transform, set rows aside and scale, in that order; and give the row of the `datasets` table, and more.

    Each item counts once: as usable, filtered (by CPM or `top`), too sparse or constant.
    """
    _check_options(path, transform, min_samples, scale, top)
    reading = ReadOptions(
        Patterns(samples), Patterns(drop_rows), id_column, worksheet, encoding, missing or (), transpose, decimal
    )
    source = read_source(path, reading)
    source = with_symbols(source, symbols) if symbols else source
    if not transpose:
        _doubt_orientation(source)
    _blank_infinities(path, source)
    min_samples = minimum_samples(path, len(source.samples), min_samples)
    choice = choose_transform(source, transform)
    depths = column_sums(source.matrix).tolist() if choice.transform == "logcpm" else None
    expressed, non_positive = _transform(path, source, choice.transform)
    usable, too_sparse, constant = _usable(path, source.matrix, expressed, min_samples, choice.transform)
    rows = np.flatnonzero(usable)
    if top is not None:
        rows = np.sort(rows[np.argsort(-_variances(source.matrix, rows), kind="stable")[:top]])
    set_aside = {
        "under 1 CPM in too many samples": np.flatnonzero(~expressed).tolist(),
        f"fewer than {min_samples} values": too_sparse.tolist(),
        "constant": constant.tolist(),
        f"not among the {top} most variable": np.setdiff1d(np.flatnonzero(usable), rows).tolist(),
    }
    matrix = keep_rows(source.matrix, rows)
    if scale == "rows":
        for block in np.array_split(matrix, 1 + len(rows) // _BLOCK_ROWS):
            block -= np.nanmean(block, axis=1, keepdims=True)
            block /= np.nanstd(block, axis=1, ddof=1, keepdims=True)

    gaps = np.count_nonzero(np.isnan(matrix), axis=0)
    if empty := [source.samples[at] for at in np.flatnonzero(gaps == len(rows))]:
        remedy = f"To leave them out, give {flags('--samples', excepting(empty))}."
        source.notes.warn(f"Samples with no value in any usable item: {listing(empty)}. {remedy}")
    record = {
        "items": len(source.items),
        "samples": len(source.samples),
        "transform": choice.transform,
        "transform_reason": choice.reason,
        "scale": scale,
        "min_samples": min_samples,
        "top": top,
        "usable": len(rows),
        "too_sparse": len(too_sparse),
        "constant": len(constant),
        "filtered": len(source.items) - len(rows) - len(too_sparse) - len(constant),
        "non_positive": non_positive,
        "gaps": int(gaps.sum()),
        "depths": depths,
        **_described(source),
    }
    return Expression(source.items, source.symbols, source.samples, rows, matrix, min_samples, set_aside), record


def _described(source: Source) -> dict[str, Any]:
    return {
        "organism": source.organism,
        "platform": source.platform,
        "id_column": source.id_column,
        "first_ids": source.items[:FIRST_IDS],
        "with_symbol": len(source.symbols) - source.symbols.count(""),
        "sample_names": source.samples,
        "sample_groups": source.groups,
        "left_out": [entry._asdict() for entry in source.notes.left_out],
        "warnings": source.notes.warnings,
    }


def _check_options(path: Path, transform: str, min_samples: int | None, scale: str, top: int | None) -> None:
    for name, word, allowed in (("transform", transform, TRANSFORMS), ("scale", scale, SCALES)):
        if word not in allowed:
            raise InputError(f"{path}: {name} is {word!r}. Choose from {', '.join(allowed)}.")
    for name, count, least in (("min_samples", min_samples, 2), ("top", top, FEWEST)):
        if count is not None and count < least:
            raise InputError(f"{path}: {name} is {count}. It must be at least {least}.")


def _doubt_orientation(source: Source) -> None:
    items, samples = source.matrix.shape
    if source.is_table and (samples > items or all(map(_SAMPLE_ACCESSION.match, source.items))):
        source.notes.warn(
            f"The table looks transposed: {items:,} rows, {samples:,} columns. Rows are clustered; if the genes "
            "are its columns, give --transpose."
        )


def _blank_infinities(path: Path, source: Source) -> None:
    """R and pandas write the logarithm of zero as -Inf."""
    infinite = (source.matrix > LARGEST_VALUE) | (source.matrix < -LARGEST_VALUE)
    if count := np.count_nonzero(infinite):
        source.matrix[infinite] = np.nan
        source.notes.warn(
            f"{count:,} infinite values were read as gaps. If they are logarithms of zero, start from the unlogged "
            "values with --transform log2p1."
        )
    if all(np.isnan(row).all() for row in source.matrix):
        raise InputError(f"{path}: every value is missing.")


def minimum_samples(path: Path | str, samples: int, requested: int | None) -> int:
    if samples < FEWEST:
        raise InputError(f"{path}: only {samples} samples, and correlations need at least {FEWEST}.")
    if requested is not None and requested > samples:
        raise InputError(f"{path}: min_samples is {requested}, but there are only {samples} samples. Lower it.")
    return max(FEWEST, (samples + 1) // 2) if requested is None else requested


def _transform(path: Path, source: Source, transform: str) -> tuple[Bools, int]:
    """In place. Returns the rows that the transform's own filter keeps, and how many values it made gaps."""
    matrix, expressed, lost = source.matrix, np.ones(len(source.items), bool), 0
    if transform in ("logcpm", "log2p1") and (matrix < 0).any():
        row, column = np.argwhere(matrix < 0)[0]
        raise InputError(
            f"{path}, row {source.items[row]!r}, column {source.samples[column]!r}: {matrix[row, column]:g} is "
            f"negative, which {transform} cannot take. Give --transform none for logs, or --transform log2 for "
            "intensities."
        )
    if transform == "logcpm":
        expressed = log_cpm(matrix)
    elif transform == "log2p1":
        log2p1(matrix)
    elif transform == "log2":
        lost = int(np.count_nonzero(matrix <= 0))
        if 10 * lost > matrix.size:
            other = "none if they are logs" if (matrix < 0).any() else "log2p1 if zeros mean 'not expressed'"
            share = f"{lost / matrix.size:.0%} of the values, those not above 0,"
            source.notes.warn(f"log2 turned {share} into gaps. Give --transform {other}.")
        log2(matrix)
    return expressed, lost


def _usable(path: Path, matrix: Floats, expressed: Bools, min_samples: int, transform: str) -> tuple[Bools, Ints, Ints]:
    """The usable rows; and the positions of those that are too sparse, and of those that are constant."""
    dense = np.count_nonzero(np.isnan(matrix), axis=1) <= matrix.shape[1] - min_samples
    usable = expressed & usable_rows(matrix, min_samples)
    too_sparse, constant = np.flatnonzero(expressed & ~dense), np.flatnonzero(expressed & dense & ~usable)
    if usable.sum() < FEWEST:
        raise InputError(
            f"{path}: only {usable.sum()} of {len(matrix):,} items can be clustered, and at least {FEWEST} are "
            f"needed. With transform {transform}, {len(too_sparse):,} have fewer than {min_samples} values, "
            f"{len(constant):,} are constant and {np.sum(~expressed):,} are under 1 CPM. Check --transform, "
            "--min-samples and --transpose."
        )
    return usable, too_sparse, constant


def _variances(matrix: Floats, rows: Ints) -> Floats:
    blocks = np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS)
    return np.concatenate([np.nanvar(matrix[block], axis=1, ddof=1) for block in blocks])
