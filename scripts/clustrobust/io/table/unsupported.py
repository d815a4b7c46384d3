"""Recognising files that hold expression values but not as a matrix, so that the error can say what they are."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid
from clustrobust.io.notes import listing
from clustrobust.io.spreadsheet_cells import is_number
from clustrobust.io.table.columns import Column, names_of
from clustrobust.io.table.headings import measure
from clustrobust.io.text import Text

_MERGE_SAMPLES = "Merge the samples' files into one table, with a row for each gene and a column for each sample."
_MOST_LONG_COLUMNS = 10  # of numbers


def refuse_matrix_market(path: Path, text: Text) -> None:
    if text.opening().lstrip().lower().startswith("%%matrixmarket"):
        raise InputError(
            f"{path}: this is a MatrixMarket file, which has no gene or sample names. For single cells, give Cell "
            "Ranger's folder, with matrix.mtx, features.tsv and barcodes.tsv. Give a table instead for bulk data: read "
            "the file with scipy.io.mmread in Python or Matrix::readMM in the R language, add the names, and save it "
            "as TSV."
        )


def refuse_bare_counts(path: Path, grid: Grid) -> None:
    """A counting program's own output has no header: an id, then one count or one for each kind of strandedness."""
    first = grid.row(0)
    is_one_count = len(first) == 2 and is_number(first[1])
    unmapped = [row for row in map(grid.row, range(min(2, len(grid.records)))) if row[0] == "N_unmapped"]
    if is_one_count and set(grid.widths) == {2}:
        raise InputError(f"{path}: this is one sample, with one value for each gene. {_MERGE_SAMPLES}")
    if any(len(row) == 4 and len(set(row[1:])) == 1 for row in unmapped):
        raise InputError(
            f"{path}: this is one sample, counted by STAR for three kinds of strandedness. {_MERGE_SAMPLES}"
        )


def refuse_long_table(path: Path, ids: Column, others: Sequence[Column], samples: Sequence[Column]) -> None:
    """A table is long if its ids are crossed with the values of another column, and little else is left."""
    if ids.distinct_share > 0.5 or len(samples) > _MOST_LONG_COLUMNS:
        return
    keys = [column for column in others if not column.is_empty and _are_crossed(ids, column)]
    values = names_of([column for column in samples if column not in keys])
    if keys and (len(values) < 3 or _are_measures(values)):
        first, second = sorted([ids, min(keys, key=lambda key: key.holds_values)], key=lambda key: -key.distinct_share)
        value = (values or names_of(samples) or ["value"])[-1]
        raise InputError(
            f"{path}: the table is in long format, with a row for each gene in each sample. Pivot it, so that each "
            "sample is a column. In pandas: "
            f"table.pivot(index={first.name!r}, columns={second.name!r}, values={value!r})."
        )


def refuse_one_sample(path: Path, names: Sequence[str], *, is_allowed: bool) -> None:
    if len(names) == 1 and not is_allowed:
        raise InputError(f"{path}: this is one sample, as {names[0]!r} is its only column of values. {_MERGE_SAMPLES}")
    if _are_measures(names):
        raise InputError(f"{path}: this is one sample, measured in several ways ({listing(names)}). {_MERGE_SAMPLES}")


def _are_measures(names: Sequence[str]) -> bool:
    """Whether each heading names a different measure, such as TPM and counts."""
    counts = Counter(map(measure, names))
    return len(counts) > 1 and frozenset() not in counts and max(counts.values()) == 1


def _are_crossed(one: Column, two: Column) -> bool:
    """Whether the values of `one` recur with many of the values of `two`, as genes do with samples."""
    levels, pairs = len(set(two.cells)), len(set(zip(one.cells, two.cells, strict=True)))
    return (
        levels > 1
        and pairs > len(set(one.cells))
        and 3 * pairs >= len(set(one.cells)) * levels
        and two.distinct_share <= 0.5
    )
