"""Preparing a bulk expression file for clustering: read, transform, filter and scale, and record what was done."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints, keep_rows
from clustrobust._utils.text import counted
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.missing import usable_rows
from clustrobust.data.normalize import TRANSFORMS, apply_transform, choose_transform, smallest_group_of
from clustrobust.data.sample_effects import size_factors
from clustrobust.data.value_summary import ValueSummary, column_sums
from clustrobust.errors import InputError
from clustrobust.io.notes import listing
from clustrobust.io.patterns import Patterns, excepting, flags
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions, Source
from clustrobust.io.symbols import with_symbols
from clustrobust.io.text import Text

_SCALES = ("none", "rows")
MIN_SIZE = FEWEST_SHARED_SAMPLES  # a dataset needs this many samples, and as many genes
LARGEST_VALUE = 1e100  # sums of squares must stay finite
FIRST_IDS = 5  # how many the record shows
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
    content: Text | None = None,
) -> tuple[Expression, dict[str, Any]]:
    """The matrix to cluster, and a record that has its row of the `datasets` table and all that `inspect` shows.

    The record counts each gene once: as usable, filtered (by CPM or `top`), too sparse or constant. If the values
    are given as `content`, no file is read, and `path` only names them in messages.
    """
    _check_options(path, transform, min_samples, scale, top)
    options = ReadOptions(
        Patterns(samples), Patterns(drop_rows), id_column, worksheet, encoding, missing or (), transpose, decimal
    )
    source = read_source(path, options, content)
    if symbols:
        source = with_symbols(source, symbols)
    if not transpose:
        _warn_if_transposed(source)
    _infinities_to_missing(path, source)
    smallest_group = min_samples  # of samples that may express a gene alone; it has its own default
    min_samples = minimum_samples(path, len(source.samples), min_samples)
    choice = choose_transform(path, source, transform)
    depths = column_sums(source.matrix).tolist() if choice.transform == "logcpm" else None
    factors = _size_factors(source.matrix, choice.transform, depths) if scale == "none" else None
    expressed, non_positive = apply_transform(path, source, choice.transform, smallest_group)
    usable, too_sparse, constant = _classify_rows(path, source.matrix, expressed, min_samples, choice.transform)
    rows = np.flatnonzero(usable)
    if top is not None:
        rows = np.sort(rows[np.argsort(-_variances(source.matrix, rows), kind="stable")[:top]])
    filtered_out = {
        "under 1 CPM in too many samples": np.flatnonzero(~expressed).tolist(),
        f"fewer than {min_samples} values": too_sparse.tolist(),
        "constant": constant.tolist(),
        f"not among the {top} most variable": np.setdiff1d(np.flatnonzero(usable), rows).tolist(),
    }
    matrix = keep_rows(source.matrix, rows)
    if scale == "rows":
        _standardize_rows(matrix)

    missing_by_sample = np.count_nonzero(np.isnan(matrix), axis=0)
    if empty := [source.samples[at] for at in np.flatnonzero(missing_by_sample == len(rows))]:
        remedy = f"To leave them out, give {flags('--samples', excepting(empty))}."
        source.notes.warn(f"These samples have no value for any usable gene: {listing(empty)}. {remedy}")
    selections = {"samples": samples, "drop_rows": drop_rows, "missing": missing}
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
        "gaps": int(missing_by_sample.sum()),
        "filtered_out": {reason: len(genes) for reason, genes in filtered_out.items() if genes},
        "smallest_group": smallest_group_of(len(source.samples), smallest_group),
        "read_with": {name: list(given) for name, given in selections.items() if given},
        "depths": depths,
        "size_factors": factors,
        "sample_sums": column_sums(matrix).tolist() if factors else None,  # they show that the factors still apply
        **_source_metadata(source),
    }
    return Expression(source.items, source.symbols, source.samples, rows, matrix, min_samples, filtered_out), record


def new_samples(
    path: Path, source: Source, transform: str, reference: Expression, record: Mapping[str, Any]
) -> Expression:
    """Every gene of a file, unfiltered, on the scale of the `reference`, which `prepare` gave with the `record`.

    With `auto`, unlogged values get the reference's transform, since a few samples may not show which one suits them.
    """
    _infinities_to_missing(path, source)
    earlier = record.get("transform", "none")
    if transform == "auto" and earlier != "none":
        transform = earlier if _is_on_scale_before(earlier, source.matrix, reference.matrix) else "none"
    elif (
        transform == "auto"
        and ValueSummary.of(source.matrix).is_unlogged <= ValueSummary.of(reference.matrix).is_unlogged
    ):
        transform = "none"
    apply_transform(path, source, choose_transform(path, source, transform).transform, None)
    return Expression(source.items, source.symbols, source.samples, np.arange(len(source.items)), source.matrix, 1)


def _is_on_scale_before(transform: str, new: Floats, transformed: Floats) -> bool:
    """Whether the new values still need the transform. Ratios may be small, but their logarithms go below zero."""
    summary = ValueSummary.of(new)
    are_ratios = transform == "log2" and summary.minimum >= 0 > np.nanpercentile(transformed, 10)
    return summary.is_unlogged or summary.looks_linear or bool(are_ratios)


def minimum_samples(path: Path | str, samples: int, requested: int | None) -> int:
    """How many values a gene needs to be usable: the requested number, or else half the samples."""
    if samples < MIN_SIZE:
        raise InputError(
            f"{path}: it has only {counted(samples, 'sample')}, and correlations need at least {MIN_SIZE}."
        )
    if requested is not None and requested > samples:
        raise InputError(f"{path}: min_samples is {requested}, but there are only {samples} samples. Lower it.")
    return max(MIN_SIZE, (samples + 1) // 2) if requested is None else requested


def _size_factors(values: Floats, transform: str, depths: list[float] | None) -> list[float] | None:
    """What `choose` divides each sample's CPM or TPM by, before it looks for gene modules. All genes count here."""
    factors = size_factors(values) if transform in ("logcpm", "log2p1") else None
    if factors is None:
        return None
    if depths:  # CPM are divided by these already
        factors = np.divide(factors, depths, out=np.full(len(depths), np.nan), where=np.greater(depths, 0))
    return np.nan_to_num(factors / np.exp(np.nanmean(np.log(factors))), nan=1).tolist()


def _source_metadata(source: Source) -> dict[str, Any]:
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
    for name, word, allowed in (("transform", transform, TRANSFORMS), ("scale", scale, _SCALES)):
        if word not in allowed:
            raise InputError(f"{path}: {name} is {word!r}. Choose from {', '.join(allowed)}.")
    for name, count, least in (("min_samples", min_samples, 2), ("top", top, MIN_SIZE)):
        if count is not None and count < least:
            raise InputError(f"{path}: {name} is {count}. It must be at least {least}.")


def _warn_if_transposed(source: Source) -> None:
    rows, columns = source.matrix.shape
    if source.is_table and (columns > rows or all(map(_SAMPLE_ACCESSION.match, source.items))):
        source.notes.warn(
            f"The table looks transposed: it has {counted(rows, 'row')} and {counted(columns, 'column')}. The rows "
            "were read as genes. If the genes are in the columns, give --transpose."
        )


def _infinities_to_missing(path: Path, source: Source) -> None:
    """The R language and pandas write the logarithm of zero as -Inf."""
    infinite = (source.matrix > LARGEST_VALUE) | (source.matrix < -LARGEST_VALUE)
    if count := np.count_nonzero(infinite):
        source.matrix[infinite] = np.nan
        source.notes.warn(
            f"Infinite values were read as missing values, {count:,} in all. If they are logarithms of zero, start "
            "from the unlogged values with --transform log2p1."
        )
    if all(np.isnan(row).all() for row in source.matrix):
        raise InputError(f"{path}: every value is missing.")


def _classify_rows(
    path: Path, matrix: Floats, expressed: Bools, min_samples: int, transform: str
) -> tuple[Bools, Ints, Ints]:
    """A mask of the usable rows, the positions of those with too few values, and the positions of constant ones."""
    has_enough = np.count_nonzero(np.isnan(matrix), axis=1) <= matrix.shape[1] - min_samples
    usable = expressed & usable_rows(matrix, min_samples)
    too_sparse, constant = np.flatnonzero(expressed & ~has_enough), np.flatnonzero(expressed & has_enough & ~usable)
    if usable.sum() < MIN_SIZE:
        raise InputError(
            f"{path}: only {usable.sum()} of {len(matrix):,} genes can be clustered, and at least {MIN_SIZE} are "
            f"needed. With transform {transform}, {len(too_sparse):,} have fewer than {min_samples} values, "
            f"{len(constant):,} are constant and {np.sum(~expressed):,} are under 1 CPM. Check --transform, "
            "--min-samples and --transpose."
        )
    return usable, too_sparse, constant


def _standardize_rows(matrix: Floats) -> None:
    """Give each row mean 0 and standard deviation 1, in place. Blocks keep the temporary copies small."""
    for block in np.array_split(matrix, 1 + len(matrix) // _BLOCK_ROWS):
        block -= np.nanmean(block, axis=1, keepdims=True)
        block /= np.nanstd(block, axis=1, ddof=1, keepdims=True)


def _variances(matrix: Floats, rows: Ints) -> Floats:
    blocks = np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS)
    return np.concatenate([np.nanvar(matrix[block], axis=1, ddof=1) for block in blocks])
