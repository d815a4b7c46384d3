"""Normalising counts and log-transforming values, and choosing the transform from what the values show."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats
from clustrobust.io.source import Source
from clustrobust.io.table.headings import measure

TRANSFORMS = ("auto", "log2", "log2p1", "logcpm", "none")

_ALL_CELLS = 10_000_000
_SAMPLE_CELLS = 1_000_000
_SMALL = 100  # above it, rounding to a few digits makes any value whole

CONTRADICTED = ("Left unlogged, although", "Logged, although")  # how a doubt about the transform itself begins
_LOG_CEILING = 30  # few log2 intensities pass 20, and a linear array always does
_MANY_ZEROS = 0.05
_DETECTION_LIMIT = 1000  # counts that include zeros also include small numbers
_UNEVEN_DEPTHS = 2
_SEQUENCED = {"tpm", "fpkm", "rpkm", "cpm", "fpkm uq"}
_DETECTED = {"intensity", "lfq", "ibaq", "area", "height"}
_OR_LOG2 = "If they mean 'not measured', give --transform log2, which makes them gaps."
_OR_LOG2P1 = "If they mean 'not expressed', give --transform log2p1 for TPM or FPKM, or --transform logcpm for counts."


# The transforms that put values on a log scale. Each works in place, since the matrix may be large.


def log2(matrix: Floats) -> None:
    """Values at or below zero become gaps; there is no pseudocount."""
    matrix[matrix <= 0] = np.nan
    np.log2(matrix, out=matrix)


def log2p1(matrix: Floats) -> None:
    matrix += 1
    np.log2(matrix, out=matrix)


def log_cpm(counts: Floats) -> Bools:
    """log2(CPM + 1). Returns the rows that are under 1 CPM in at most half the samples.

    Library sizes are the column sums over all rows. A sample without counts has no CPM, and becomes gaps.
    """
    sizes = column_sums(counts)
    counts *= 1e6
    counts /= np.where(sizes > 0, sizes, np.nan)
    expressed = 2 * np.count_nonzero(counts < 1, axis=1) <= counts.shape[1]
    log2p1(counts)
    return expressed


def column_sums(matrix: Floats) -> Floats:
    sums = matrix.sum(axis=0)
    return np.nansum(matrix, axis=0) if np.isnan(sums).any() else sums


# What a matrix's values show of the kind of data that they are.


class Evidence(NamedTuple):
    low: float
    quartile: float
    high: float  # 99th percentile
    top: float
    zeros: float  # their share
    least: float  # above zero
    is_whole: bool
    has_whole_part: bool  # whole numbers are far commoner than rounding would make them
    sums: Floats  # of the columns

    @classmethod
    def of(cls, matrix: Floats) -> "Evidence":
        """Percentiles and shares are those of evenly spaced rows, in a matrix of more than ten million values."""
        some = matrix if matrix.size <= _ALL_CELLS else matrix[:: matrix.size // _SAMPLE_CELLS]
        values = some[~np.isnan(some)] if not np.isnan(some).all() else matrix[~np.isnan(matrix)]
        quartile, high = np.percentile(values, [25, 99])
        least = float(np.min(values, where=values > 0, initial=np.inf))
        small = values[(values > least) & (values < _SMALL)]  # the least may be a floor
        whole_small = small[small == np.round(small)]
        return cls(
            low=np.fmin.reduce(matrix, axis=None),
            quartile=quartile,
            high=high,
            top=np.fmax.reduce(matrix, axis=None),
            zeros=np.count_nonzero(values == 0) / len(values),
            least=least,
            is_whole=np.array_equal(values, np.round(values)),
            has_whole_part=len(np.unique(whole_small)) >= 5 and 4 * len(whole_small) >= len(small),
            sums=column_sums(matrix),
        )

    @property
    def looks_linear(self) -> bool:
        return self.high > 100 or (self.top - self.low > 50 and self.quartile > 0)

    def __str__(self) -> str:
        return (
            f"values run from {self.low:.4g} to {self.top:.4g}, with lower quartile {self.quartile:.4g} and 99th "
            f"percentile {self.high:.4g}"
        )


# Choosing the transform, and saying where the file leaves the choice open.


class Choice(NamedTuple):
    transform: str
    reason: str
    doubt: str = ""


def choose_transform(source: Source, requested: str) -> Choice:
    """Follow the request; under `auto`, a DataSet's declared value type; failing that, the headings and values."""
    seen = Evidence.of(source.matrix)
    if requested != "auto":
        choice = Choice(requested, "requested")
    elif source.value_type:
        transform = "log2" if source.value_type == "count" else "none"
        choice = Choice(transform, f"the DataSet declares value type '{source.value_type}'")
    else:
        choice = (_by_kind(source, seen) if source.is_table and seen.low >= 0 else None) or _by_range(source, seen)
    if doubt := choice.doubt or _contradiction(choice.transform, seen):
        source.notes.warn(doubt)
    return choice


def _by_kind(source: Source, seen: Evidence) -> Choice | None:
    """Sequencing and mass spectrometry both write zeros, and mean different things by them."""
    headed, count = Counter(map(measure, source.samples)).most_common(1)[0]
    named = headed if 2 * count > len(source.samples) and seen.top > _LOG_CEILING else frozenset()
    if found := named & _SEQUENCED:
        return Choice("log2p1", f"the samples are headed as {min(found).upper()}")
    if named & _DETECTED and seen.low == 0:
        return Choice("log2", "the samples are headed as intensities or peaks, in which a zero is 'not measured'")
    if seen.is_whole and seen.low == 0:
        return _whole_with_zeros(seen)
    if seen.is_whole or seen.top <= _LOG_CEILING:
        return None
    if np.allclose(seen.sums, 1e6, rtol=0.01):
        return Choice("log2p1", "each sample adds up to a million, as TPM and CPM do")
    if seen.has_whole_part and seen.top > 100:
        return Choice("logcpm", "non-negative, and whole numbers among fractions, as estimated counts are")
    if seen.zeros >= _MANY_ZEROS and seen.least < 1 and (seen.looks_linear or seen.top > 100):
        reason = f"linear, with many zeros and values just above them, as TPM and FPKM are: {seen}"
        kept = f"{seen.zeros:.0%} of the values are zeros, which were taken for 'not expressed'."
        return Choice("log2p1", reason, f"{kept} Confirm it with --transform log2p1. {_OR_LOG2}")
    return None


def _whole_with_zeros(seen: Evidence) -> Choice:
    gap = f"no value lies between the zeros and {seen.least:,.0f}"
    if _DETECTION_LIMIT <= seen.least < np.inf:
        doubt = f"The zeros were taken for missing values, as {gap}. Confirm it with --transform log2. {_OR_LOG2P1}"
        return Choice("log2", f"linear, and {gap}", doubt)
    doubt = f"The zeros were kept as counts, although {gap}. {_OR_LOG2}" if _LOG_CEILING < seen.least < np.inf else ""
    return Choice("logcpm", "non-negative whole numbers with zeros, as RNA-seq counts are", doubt)


def _by_range(source: Source, seen: Evidence) -> Choice:
    if seen.looks_linear:
        return Choice("log2", f"linear: {seen}", _doubt_about_log2(source, seen) if source.is_table else "")
    doubt = ""
    if seen.low == 0 and seen.zeros and _are_zeros_apart(seen):
        doubt = _zeros_apart(seen)
    elif seen.low >= 0:
        doubt = (
            f"Left unlogged, although no value is negative: they run from {seen.low:.4g} to {seen.top:.4g}. If they "
            f"are linear, give --transform {'log2p1' if seen.low == 0 else 'log2'}; if not, --transform none."
        )
    return Choice("none", f"not evidently linear: {seen}", doubt)


def _doubt_about_log2(source: Source, seen: Evidence) -> str:
    if seen.low == 0:
        zeros = np.count_nonzero(source.matrix == 0)
        return f"log2 made gaps of the zeros, {zeros:,} in all. Confirm it with --transform log2. {_OR_LOG2P1}"
    sums = seen.sums[seen.sums > 0]
    if seen.is_whole and seen.low > 0 and (spread := sums.max() / sums.min()) >= _UNEVEN_DEPTHS:
        return (
            f"The values are whole, and the samples' column sums differ {spread:,.0f}-fold, which log2 does not "
            "correct. If they are read counts, give --transform logcpm; if not, --transform log2."
        )
    return ""


def _contradiction(transform: str, seen: Evidence) -> str:
    if transform == "none" and seen.looks_linear:
        suitable = "log2p1" if seen.low == 0 else "log2"
        return f"Left unlogged, although the values look linear: {seen}. If they are, give --transform {suitable}."
    if transform == "none" and seen.low == 0 and _are_zeros_apart(seen):
        return _zeros_apart(seen)
    if transform != "none" and not seen.looks_linear and seen.top < _LOG_CEILING:
        return f"Logged, although the values look small for that: {seen}. If they are logs, give --transform none."
    return ""


def _are_zeros_apart(seen: Evidence) -> bool:
    """Logged intensities start well above zero, so that a zero among them stands for a gap."""
    return not seen.is_whole and seen.top / 4 < seen.least < np.inf


def _zeros_apart(seen: Evidence) -> str:
    return (
        f"The zeros were kept as values, although all others lie from {seen.least:.4g} to {seen.top:.4g}. If they mean "
        "'not measured', give --missing 0."
    )
