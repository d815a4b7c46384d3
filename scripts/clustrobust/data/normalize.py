"""Normalising and log-transforming a bulk expression matrix. Single cells are in `normalize_cells.py`.

`choose_transform` decides which of these transforms suits a file, and `apply_transform` carries it out:

    logcpm   read counts                  log2(CPM + 1), and a filter on low counts
    log2p1   TPM, FPKM, CPM               log2(x + 1)
    log2     arrays, mass spectrometry    log2(x); values at or below zero become missing
    none     log values                   no change

The hard part of the choice is what a zero means: "not expressed" in sequencing, but "not measured" in arrays and mass
spectrometry. The user is warned whenever the file leaves that open. docs/how-to/data.md lists the rules in order.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats
from clustrobust.errors import InputError
from clustrobust.io.source import Source
from clustrobust.io.table.headings import measure

TRANSFORMS = ("auto", "log2", "log2p1", "logcpm", "none")
LOG_CEILING = 30  # log values stay below this (log2 of a million is 20), and linear values almost never do

_LINEAR_LEVEL = 100  # the highest values of linear data exceed this
_LINEAR_RANGE = 50  # or else their range exceeds this
_MANY_ZEROS = 0.05  # as a share of all values
_DETECTION_LIMIT = 1000  # counts that include zeros also include numbers below this; intensities need not
_UNEVEN_DEPTHS = 2  # the ratio of the largest column sum to the smallest
_ROUNDING_LIMIT = 100  # above this, rounding to a few digits makes any value a whole number
_LARGE_MATRIX = 10_000_000  # values; a larger matrix is summarised from a subset of its rows
_SUBSET_VALUES = 1_000_000

# Words in the samples' headings that say what was measured.
_SEQUENCING_UNITS = {"tpm", "fpkm", "rpkm", "cpm", "fpkm uq"}
_MASS_SPECTROMETRY_UNITS = {"intensity", "lfq", "ibaq", "area", "height"}

_NOT_LOGGED = "The values were not log-transformed, although"
_LOGGED = "The values were log-transformed, although"
CONTRADICTED = (_NOT_LOGGED, _LOGGED)  # how a warning begins if the values contradict the transform
_SUGGEST_LOG2 = "If the zeros mean 'not measured', give --transform log2, which turns them into missing values."
_SUGGEST_LOG2P1 = (
    "If the zeros mean 'not expressed', give --transform log2p1 for TPM or FPKM, or --transform logcpm for counts."
)


# Applying a transform. All of these work in place, because the matrix may be large.


def apply_transform(path: Path, source: Source, transform: str) -> tuple[Bools, int]:
    """Transform `source.matrix`.

    Returns a mask of the genes that pass logcpm's filter (all genes, under any other transform), and the number of
    values that log2 turned into missing values.
    """
    matrix = source.matrix
    expressed = np.ones(len(matrix), bool)
    non_positive = 0
    if transform == "logcpm":
        _refuse_negative_values(path, source, transform)
        expressed = _log_cpm(matrix)
    elif transform == "log2p1":
        _refuse_negative_values(path, source, transform)
        _log2p1(matrix)
    elif transform == "log2":
        non_positive = int(np.count_nonzero(matrix <= 0))
        _warn_if_many_are_lost(source, non_positive)
        _log2(matrix)
    return expressed, non_positive


def column_sums(matrix: Floats) -> Floats:
    """Each sample's total, ignoring missing values. For counts, this is the library size."""
    sums = matrix.sum(axis=0)
    return np.nansum(matrix, axis=0) if np.isnan(sums).any() else sums  # nansum copies the matrix


def _log_cpm(counts: Floats) -> Bools:
    """Convert counts to log2(CPM + 1), and return a mask of the genes that are below 1 CPM in at most half the samples.

    Library sizes are summed over all genes, before that filter. A sample without any counts becomes missing values.
    """
    library_sizes = column_sums(counts)
    counts *= 1e6
    counts /= np.where(library_sizes > 0, library_sizes, np.nan)
    expressed = 2 * np.count_nonzero(counts < 1, axis=1) <= counts.shape[1]
    _log2p1(counts)
    return expressed


def _log2p1(matrix: Floats) -> None:
    matrix += 1
    np.log2(matrix, out=matrix)


def _log2(matrix: Floats) -> None:
    """There is no pseudocount, so values at or below zero become missing."""
    matrix[matrix <= 0] = np.nan
    np.log2(matrix, out=matrix)


def _refuse_negative_values(path: Path, source: Source, transform: str) -> None:
    if (source.matrix < 0).any():
        row, column = np.argwhere(source.matrix < 0)[0]
        raise InputError(
            f"{path}, row {source.items[row]!r}, column {source.samples[column]!r}: {source.matrix[row, column]:g} is "
            f"negative, and {transform} cannot be applied to negative values. Give --transform none for log values, "
            "or --transform log2 for intensities."
        )


def _warn_if_many_are_lost(source: Source, non_positive: int) -> None:
    """Warn if log2 is about to turn over a tenth of the values into missing values."""
    matrix = source.matrix
    if 10 * non_positive <= matrix.size:
        return
    if (matrix < 0).any():
        remedy = "If the data are already on a log scale, give --transform none."
    else:
        remedy = "If the zeros mean 'not expressed', give --transform log2p1."
    source.notes.warn(
        f"{non_positive / matrix.size:.0%} of the values are zero or negative, so log2 turned them into missing "
        f"values. {remedy}"
    )


# Choosing a transform.


class TransformChoice(NamedTuple):
    transform: str
    reason: str
    warning: str = ""  # blank unless the choice is uncertain


class ValueSummary(NamedTuple):
    """The summary statistics of a matrix from which its kind of data is inferred."""

    minimum: float
    lower_quartile: float
    percentile_99: float
    maximum: float
    zero_share: float
    smallest_positive: float  # infinite if no value is positive
    all_whole: bool
    many_whole: bool  # whole numbers are far commoner than rounding would make them
    column_sums: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "ValueSummary":
        """In a large matrix, all but the extremes and the column sums come from evenly spaced rows."""
        subset = matrix if matrix.size <= _LARGE_MATRIX else matrix[:: matrix.size // _SUBSET_VALUES]
        if np.isnan(subset).all():
            subset = matrix
        values = subset[~np.isnan(subset)]
        lower_quartile, percentile_99 = np.percentile(values, [25, 99])
        smallest_positive = float(np.min(values, where=values > 0, initial=np.inf))
        # The smallest positive value may be a floor that many values were raised to, so it is not counted.
        small = values[(values > smallest_positive) & (values < _ROUNDING_LIMIT)]
        small_and_whole = small[small == np.round(small)]
        return cls(
            minimum=np.fmin.reduce(matrix, axis=None),
            lower_quartile=lower_quartile,
            percentile_99=percentile_99,
            maximum=np.fmax.reduce(matrix, axis=None),
            zero_share=np.count_nonzero(values == 0) / len(values),
            smallest_positive=smallest_positive,
            all_whole=np.array_equal(values, np.round(values)),
            many_whole=len(np.unique(small_and_whole)) >= 5 and 4 * len(small_and_whole) >= len(small),
            column_sums=column_sums(matrix),
        )

    @property
    def looks_linear(self) -> bool:
        """Whether the values are too large, or too widely spread, to be log values."""
        has_wide_range = self.maximum - self.minimum > _LINEAR_RANGE and self.lower_quartile > 0
        return self.percentile_99 > _LINEAR_LEVEL or has_wide_range

    @property
    def zeros_look_missing(self) -> bool:
        """Log intensities start well above zero, so a zero among them probably stands for a missing value."""
        return self.minimum == 0 and not self.all_whole and self.maximum / 4 < self.smallest_positive < np.inf

    def __str__(self) -> str:
        return (
            f"values run from {self.minimum:.4g} to {self.maximum:.4g}, "
            f"with lower quartile {self.lower_quartile:.4g} and 99th percentile {self.percentile_99:.4g}"
        )


def choose_transform(source: Source, requested: str) -> TransformChoice:
    """The requested transform, or the one that `auto` picks. Any warning about it is added to `source.notes`."""
    summary = ValueSummary.of(source.matrix)
    choice = TransformChoice(requested, "requested")
    if requested == "auto":
        choice = _choose_automatically(source, summary)
    if warning := choice.warning or _contradiction_warning(choice.transform, summary):
        source.notes.warn(warning)
    return choice


def _choose_automatically(source: Source, summary: ValueSummary) -> TransformChoice:
    """Go by a GEO DataSet's declared value type, or else by the kind of assay, or else by the range of the values."""
    if source.value_type:
        transform = "log2" if source.value_type == "count" else "none"  # GEO's "count" is an unlogged array signal
        return TransformChoice(transform, f"the DataSet declares value type '{source.value_type}'")
    if source.is_table and summary.minimum >= 0:
        choice = _choose_by_headings(source.samples, summary) or _choose_by_values(summary)
        if choice is not None:
            return choice
    return _choose_by_range(source, summary)


def _choose_by_headings(samples: list[str], summary: ValueSummary) -> TransformChoice | None:
    """Recognise the assay from a unit, such as TPM or LFQ intensity, in the headings of most samples."""
    units, count = Counter(map(measure, samples)).most_common(1)[0]
    if 2 * count <= len(samples) or summary.maximum <= LOG_CEILING:  # log values often keep their old headings
        return None
    if sequencing_units := units & _SEQUENCING_UNITS:
        return TransformChoice("log2p1", f"the samples are headed as {min(sequencing_units).upper()}")
    if units & _MASS_SPECTROMETRY_UNITS and summary.minimum == 0:
        return TransformChoice(
            "log2", "the samples are headed as intensities or peaks, in which a zero is 'not measured'"
        )
    return None


def _choose_by_values(summary: ValueSummary) -> TransformChoice | None:
    """Recognise counts, estimated counts, TPM and FPKM from values that are not negative."""
    if summary.all_whole and summary.minimum == 0:
        return _choose_for_whole_numbers_with_zeros(summary)
    if summary.all_whole or summary.maximum <= LOG_CEILING:
        return None
    if np.allclose(summary.column_sums, 1e6, rtol=0.01):
        return TransformChoice("log2p1", "each sample adds up to a million, as TPM and CPM do")
    has_large_values = summary.maximum > _LINEAR_LEVEL
    if summary.many_whole and has_large_values:
        return TransformChoice("logcpm", "non-negative, and whole numbers among fractions, as estimated counts are")
    starts_at_zero = summary.zero_share >= _MANY_ZEROS and summary.smallest_positive < 1
    if starts_at_zero and (summary.looks_linear or has_large_values):
        reason = f"linear, with many zeros and values just above them, as TPM and FPKM are: {summary}"
        warning = (
            f"{summary.zero_share:.0%} of the values are zeros, which were taken to mean 'not expressed'. Confirm it "
            f"with --transform log2p1. {_SUGGEST_LOG2}"
        )
        return TransformChoice("log2p1", reason, warning)
    return None


def _choose_for_whole_numbers_with_zeros(summary: ValueSummary) -> TransformChoice:
    """These are read counts, unless the other values lie so far above zero that they must be intensities."""
    no_small_values = f"no value lies between the zeros and {summary.smallest_positive:,.0f}"
    if _DETECTION_LIMIT <= summary.smallest_positive < np.inf:
        warning = (
            f"The zeros were treated as missing values, because {no_small_values}. Confirm it with --transform log2. "
            f"{_SUGGEST_LOG2P1}"
        )
        return TransformChoice("log2", f"linear, and {no_small_values}", warning)
    warning = ""
    if LOG_CEILING < summary.smallest_positive < np.inf:
        warning = f"The zeros were kept as counts, although {no_small_values}. {_SUGGEST_LOG2}"
    return TransformChoice("logcpm", "non-negative whole numbers with zeros, as RNA-seq counts are", warning)


def _choose_by_range(source: Source, summary: ValueSummary) -> TransformChoice:
    """The assay is unknown, so take the logarithm if the values look linear, and otherwise leave them alone."""
    if summary.looks_linear:
        warning = _log2_warning(source.matrix, summary) if source.is_table else ""
        return TransformChoice("log2", f"linear: {summary}", warning)
    warning = ""
    if summary.zeros_look_missing and summary.zero_share:
        warning = _kept_zeros_warning(summary)
    elif summary.minimum >= 0:
        warning = (
            f"{_NOT_LOGGED} no value is negative: they range from {summary.minimum:.4g} to {summary.maximum:.4g}. "
            f"If they are on a linear scale, give --transform {_suitable_log(summary)}. If they are already log "
            "values, give --transform none."
        )
    return TransformChoice("none", f"not evidently linear: {summary}", warning)


# Warnings about the choice. Each is blank if there is nothing to warn of.


def _contradiction_warning(transform: str, summary: ValueSummary) -> str:
    """For values that do not fit the transform, however it was chosen."""
    if transform == "none":
        if summary.looks_linear:
            return (
                f"{_NOT_LOGGED} they look linear: {summary}. If they are on a linear scale, give --transform "
                f"{_suitable_log(summary)}."
            )
        if summary.zeros_look_missing:
            return _kept_zeros_warning(summary)
    elif not summary.looks_linear and summary.maximum < LOG_CEILING:
        return f"{_LOGGED} they look small enough to be log values already: {summary}. If so, give --transform none."
    return ""


def _log2_warning(matrix: Floats, summary: ValueSummary) -> str:
    """For a table that gets log2, but could be sequencing data."""
    if summary.minimum == 0:
        return (
            f"log2 turned the zeros into missing values, {np.count_nonzero(matrix == 0):,} in all. Confirm it with "
            f"--transform log2. {_SUGGEST_LOG2P1}"
        )
    if summary.all_whole and summary.minimum > 0:
        sums = summary.column_sums[summary.column_sums > 0]
        fold = sums.max() / sums.min()
        if fold >= _UNEVEN_DEPTHS:
            return (
                f"The values are whole numbers, and the samples' column sums differ {fold:,.0f}-fold, which log2 does "
                "not correct. If they are read counts, give --transform logcpm. If not, give --transform log2."
            )
    return ""


def _kept_zeros_warning(summary: ValueSummary) -> str:
    return (
        f"The zeros were kept as values, although all other values lie between {summary.smallest_positive:.4g} and "
        f"{summary.maximum:.4g}. If the zeros mean 'not measured', give --missing 0."
    )


def _suitable_log(summary: ValueSummary) -> str:
    return "log2p1" if summary.minimum == 0 else "log2"
