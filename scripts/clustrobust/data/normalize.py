"""Normalising and log-transforming a bulk expression matrix. Single cells are in `normalize_cells.py`.

`choose_transform` decides which of these transforms suits a file, and `apply_transform` carries it out:

    logcpm   read counts                  log2(CPM + 1), and a filter on low counts
    log2p1   TPM, FPKM, CPM               log2(x + 1)
    log2     arrays, mass spectrometry    log2(x); values at or below zero become missing
    none     log values                   no change

For a table, `auto` asks in turn whether the values are unlogged ratios, counts, or other linear values, and then what a
zero means: "not expressed" in sequencing, but "not measured" in arrays and mass spectrometry. It warns of a guess, and
stops if the evidence conflicts. docs/how-to/data.md lists the rules in order.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats
from clustrobust.data.value_summary import ValueSummary, column_sums
from clustrobust.errors import InputError
from clustrobust.io.source import Source
from clustrobust.io.table.headings import measure

TRANSFORMS = ("auto", "log2", "log2p1", "logcpm", "none")
LOG_CEILING = 30  # log values stay below this (log2 of a million is 20), and linear values almost never do

_LOW_END = 1  # the percentile of the positive values that shows how far down they reach
_NEAR_ZERO = 10  # TPM and FPKM reach below this
_FAR_FROM_ZERO = 100  # intensities may start above this
_DETECTION_LIMIT = 1000  # counts that include zeros also include numbers below this; intensities need not
_HIGH_COUNT = 1e4  # the median count of a table is seldom this high,
_IMPOSSIBLE_COUNT = 1e6  # and never this high
_UNEVEN_DEPTHS = 0.05  # a `depth_variation` that normalised arrays stay below
_VERY_UNEVEN_DEPTHS = 0.2  # about twofold from the shallowest sample to the deepest
_LOG_GROWTH = 0.5  # the `spread_growth` of log values is below this,
_LINEAR_GROWTH = 0.75  # and that of ratios is above this

# The defaults of edgeR's filterByExpr (Chen, Lun & Smyth 2016, F1000Research 5:1438).
MIN_COUNT = 10
MIN_TOTAL_COUNT = 15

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


def apply_transform(path: Path, source: Source, transform: str, smallest_group: int | None) -> tuple[Bools, int]:
    """Transform `source.matrix`.

    Returns a mask of the genes that pass logcpm's filter (all genes, under any other transform), and the number of
    values that log2 turned into missing values.
    """
    matrix = source.matrix
    expressed = np.ones(len(matrix), bool)
    non_positive = 0
    if transform == "logcpm":
        _refuse_negative_values(path, source, transform)
        expressed = _log_cpm(matrix, smallest_group)
    elif transform == "log2p1":
        _refuse_negative_values(path, source, transform)
        _log2p1(matrix)
    elif transform == "log2":
        non_positive = int(np.count_nonzero(matrix <= 0))
        _warn_if_many_are_lost(source, non_positive)
        _log2(matrix)
    return expressed, non_positive


def smallest_group_of(samples: int, requested: int | None) -> int:
    """The fewest samples that may express a gene on their own; or 0, if that would be half of them or more."""
    group = requested or max(2, samples // 30)
    return group if 2 * group < samples else 0


def _log_cpm(counts: Floats, smallest_group: int | None) -> Bools:
    """Convert counts to log2(CPM + 1), and return a mask of the genes that are expressed widely or in one group.

    Widely means at 1 CPM in half the samples. For a smaller group, the rule is that of filterByExpr: in as many samples
    as the group has, the gene must reach the CPM that 10 reads have in the median library. The groups are not known, so
    by default the smallest is taken to be 2 samples, or 1 in 30 of a large cohort.

    Library sizes are summed over all genes, before that filter. A sample without any counts becomes missing values.
    """
    samples = counts.shape[1]
    group = smallest_group_of(samples, smallest_group)
    library_sizes = column_sums(counts)
    has_enough_reads = column_sums(counts.T) >= MIN_TOTAL_COUNT
    counts *= 1e6
    counts /= np.where(library_sizes > 0, library_sizes, np.nan)
    expressed = 2 * np.count_nonzero(counts < 1, axis=1) <= samples
    if group and has_enough_reads.any():
        cutoff = MIN_COUNT * 1e6 / np.median(library_sizes[library_sizes > 0])
        expressed |= has_enough_reads & (np.count_nonzero(counts >= cutoff, axis=1) >= group)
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


class _UndecidedError(Exception):
    """The values fit two kinds of data that need different transforms. The message says which, and names the flags."""


def choose_transform(path: Path, source: Source, requested: str) -> TransformChoice:
    """The requested transform, or the one that `auto` picks. Any warning about it is added to `source.notes`."""
    summary = ValueSummary.of(source.matrix)
    choice = TransformChoice(requested, "requested")
    try:
        if requested == "auto":
            choice = _choose_automatically(source, summary)
    except _UndecidedError as doubt:
        raise InputError(f"{path}: the transform cannot be chosen from the values. {doubt}") from None
    if warning := choice.warning or _contradiction_warning(choice.transform, summary):
        source.notes.warn(warning)
    return choice


def _choose_automatically(source: Source, summary: ValueSummary) -> TransformChoice:
    """Go by a GEO DataSet's declared value type, or else by the kind of assay, or else by the range of the values."""
    if source.value_type:
        transform = "log2" if source.value_type == "count" else "none"  # GEO's "count" is an unlogged array signal
        return TransformChoice(transform, f"the DataSet declares value type '{source.value_type}'")
    if source.is_table and summary.minimum >= 0:
        choice = (
            _by_headings(source.samples, summary)
            or _as_parts_per_million(summary)
            or _as_ratios(summary)
            or _as_counts(summary)
            or _as_other_linear_values(summary)
        )
        if choice is not None:
            return choice
    return _by_range(summary)


def _is_unlogged(summary: ValueSummary) -> bool:
    """Whether values that are not negative are large, or have the long upper tail that taking logs removes."""
    has_long_tail = summary.maximum > LOG_CEILING and summary.positive(99) > 3 * summary.positive(50)
    return summary.looks_linear or has_long_tail


def _by_headings(samples: list[str], summary: ValueSummary) -> TransformChoice | None:
    """Recognise the assay from a unit in the headings of most samples. Log values often keep their old headings."""
    units, count = Counter(map(measure, samples)).most_common(1)[0]
    if 2 * count <= len(samples):
        return None
    if (sequencing_units := units & _SEQUENCING_UNITS) and summary.maximum > LOG_CEILING:
        return TransformChoice("log2p1", f"the samples are headed as {min(sequencing_units).upper()}")
    if units & _MASS_SPECTROMETRY_UNITS and _is_unlogged(summary):
        return TransformChoice(
            "log2", "the samples are headed as intensities or peaks, in which a zero is 'not measured'"
        )
    return None


def _as_parts_per_million(summary: ValueSummary) -> TransformChoice | None:
    if np.allclose(summary.column_sums, 1e6, rtol=0.01) and _is_unlogged(summary) and not summary.all_whole:
        return TransformChoice("log2p1", "each sample adds up to a million, as TPM and CPM do")
    return None


def _is_centred_on_one(summary: ValueSummary) -> bool:
    """Whether the values could be unlogged ratios. FPKM may have such a median, but with zeros and a wide spread."""
    if summary.minimum < 0 or summary.all_whole or summary.percentile_99 <= 1:
        return False
    is_narrow = summary.positive(75) <= 3 * summary.positive(25)
    return 2 / 3 <= summary.positive(50) <= 3 / 2 and summary.zero_share < (0.1 if is_narrow else 0.01)


def _as_ratios(summary: ValueSummary) -> TransformChoice | None:
    """Log values, such as log10(TPM + 1), may also have a median near 1. Their spread and shape tell them apart."""
    if not _is_centred_on_one(summary):
        return None
    low, median, high = map(summary.positive, (1, 50, 99))
    if summary.maximum <= LOG_CEILING:
        is_lopsided = median / low > (high / median) ** 2  # ratios rise by about as many fold as they fall
        growth = summary.spread_growth
        if growth < (_LINEAR_GROWTH if is_lopsided else _LOG_GROWTH):
            return None
        if is_lopsided or growth < _LINEAR_GROWTH:
            raise _UndecidedError(
                f"They run from {summary.minimum:.4g} to {summary.maximum:.4g}, with a median of {median:.3g}. If they "
                "are unlogged ratios, give --transform log2. If they are already log values, give --transform none."
            )
    if summary.minimum == 0:
        warning = _lost_zeros_warning(summary)
    else:
        warning = (
            f"The values were taken for unlogged ratios, because their median is {median:.3g} and none is negative. "
            "Confirm it with --transform log2. If they are already log values, give --transform none."
        )
    return TransformChoice("log2", f"linear, with a median near 1, as ratios are: {summary}", warning)


def _as_counts(summary: ValueSummary) -> TransformChoice | None:
    """Counts are whole numbers, or partly so if they are estimated. Intensities that were rounded are too."""
    if summary.all_whole and summary.minimum == 0:
        if _too_high_for_counts(summary):
            return None
        warning = ""
        if summary.positive(0) > LOG_CEILING:
            warning = f"The zeros were kept as counts, although {_gap_above_zero(summary)}. {_SUGGEST_LOG2}"
        return TransformChoice("logcpm", "non-negative whole numbers with zeros, as RNA-seq counts are", warning)
    if not _is_unlogged(summary) or summary.is_floored:
        return None
    if summary.all_whole:  # without zeros; if the depths are equal, log2 suits counts as well as it suits arrays
        if summary.depth_variation < _UNEVEN_DEPTHS or _too_high_for_counts(summary):
            return None
        return _counts_by_depth("whole numbers", summary, "log2")
    if summary.many_whole and not _too_high_for_counts(summary):
        return TransformChoice("logcpm", "non-negative, and whole numbers among fractions, as estimated counts are")
    exceeds_tpm = np.median(summary.column_sums) > 2e6
    if exceeds_tpm and _runs_down_to_zero(summary) and summary.depth_variation >= _VERY_UNEVEN_DEPTHS:
        return _counts_by_depth("fractions with zeros", summary, "log2p1")  # as tximport's scaled counts are
    return None


def _counts_by_depth(values: str, summary: ValueSummary, alternative: str) -> TransformChoice:
    sums = summary.column_sums[summary.column_sums > 0]
    warning = (
        f"The values were taken for read counts and corrected for depth, because they are {values} and the samples' "
        f"column sums differ {sums.max() / sums.min():,.1f}-fold. Confirm it with --transform logcpm. If they need no "
        f"such correction, give --transform {alternative}."
    )
    return TransformChoice("logcpm", f"{values} that differ in depth between samples, as RNA-seq counts do", warning)


def _too_high_for_counts(summary: ValueSummary) -> bool:
    """Whether whole numbers are intensities from mass spectrometry, which start far above zero."""
    low, median = summary.positive(_LOW_END), summary.positive(50)
    if low >= _DETECTION_LIMIT and (summary.minimum == 0 or median >= _IMPOSSIBLE_COUNT):
        return True
    if low >= _FAR_FROM_ZERO and median >= _HIGH_COUNT:
        raise _UndecidedError(
            f"They include whole numbers, but their median of {median:,.0f} is high for read counts. If they are "
            "counts, give --transform logcpm. If they are intensities, give --transform log2."
        )
    return False


def _runs_down_to_zero(summary: ValueSummary) -> bool:
    return summary.minimum == 0 and summary.positive(_LOW_END) < _NEAR_ZERO


def _as_other_linear_values(summary: ValueSummary) -> TransformChoice | None:
    """A zero is 'not expressed' if the other values run down to it, and 'not measured' if they stop far above it."""
    if not _is_unlogged(summary):
        return None
    if summary.minimum > 0:
        return TransformChoice("log2", f"linear: {summary}")
    if _runs_down_to_zero(summary):
        warning = (
            f"{_share_of_zeros(summary)}, which were taken to mean 'not expressed'. Confirm it with --transform "
            f"log2p1. {_SUGGEST_LOG2}"
        )
        reason = f"linear, with zeros and values just above them, as TPM and FPKM are: {summary}"
        return TransformChoice("log2p1", reason, warning)
    if summary.positive(_LOW_END) >= _FAR_FROM_ZERO or summary.zeros_are_scattered:
        return TransformChoice("log2", f"linear, and {_gap_above_zero(summary)}", _lost_zeros_warning(summary))
    raise _UndecidedError(
        f"They include zeros, but 99% of the others are at least {summary.positive(_LOW_END):.3g}. {_SUGGEST_LOG2} "
        f"{_SUGGEST_LOG2P1}"
    )


def _by_range(summary: ValueSummary) -> TransformChoice:
    """The assay is unknown, so take the logarithm if the values look linear, and otherwise leave them alone."""
    if summary.looks_linear:
        return TransformChoice("log2", f"linear: {summary}")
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


# Warnings about the choice.


def _contradiction_warning(transform: str, summary: ValueSummary) -> str:
    """For values that do not fit the transform, however it was chosen. Blank if they fit."""
    if transform == "none":
        if summary.looks_linear:
            return (
                f"{_NOT_LOGGED} they look linear: {summary}. If they are on a linear scale, give --transform "
                f"{_suitable_log(summary)}."
            )
        if summary.zeros_look_missing:
            return _kept_zeros_warning(summary)
    elif summary.maximum < LOG_CEILING and not summary.looks_linear and not _is_centred_on_one(summary):
        return f"{_LOGGED} they look small enough to be log values already: {summary}. If so, give --transform none."
    return ""


def _lost_zeros_warning(summary: ValueSummary) -> str:
    return (
        f"{_share_of_zeros(summary)}, which log2 turned into missing values. Confirm it with --transform log2. "
        f"{_SUGGEST_LOG2P1}"
    )


def _share_of_zeros(summary: ValueSummary) -> str:
    share = f"{summary.zero_share:.0%}" if summary.zero_share >= 0.01 else "Under 1%"
    return f"{share} of the values are zeros"


def _gap_above_zero(summary: ValueSummary) -> str:
    return f"no value lies between the zeros and {summary.positive(0):,.6g}"


def _kept_zeros_warning(summary: ValueSummary) -> str:
    return (
        f"The zeros were kept as values, although all other values lie between {summary.positive(0):.4g} and "
        f"{summary.maximum:.4g}. If the zeros mean 'not measured', give --missing 0."
    )


def _suitable_log(summary: ValueSummary) -> str:
    return "log2p1" if summary.minimum == 0 else "log2"
