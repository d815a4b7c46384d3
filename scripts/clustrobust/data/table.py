"""Reading a user's expression table: which column holds the ids, which annotate them, and which are samples."""

import re
from pathlib import Path

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.data.doubts import ENOUGH_ROWS, doubts_about_ids, doubts_about_samples, whole_columns
from clustrobust.data.header import find_table, is_id_heading
from clustrobust.data.source import Source, listing
from clustrobust.data.text import Grid, is_missing
from clustrobust.data.values import Column, decimal_mark, is_number, to_matrix
from clustrobust.errors import InputError

# Headings are matched in lower case, without spaces or punctuation.
_SYMBOL = re.compile(r"(gene|hgnc|mgi|official|officialgene)?symbols?|(external)?genenames?|hugo(symbol)?")
_NEXT_BEST_SYMBOL = re.compile(r"genes?|name|identifier|standardname")
_ANNOTATION = re.compile(
    r"(ncbi)?entrez(gene)?(id)?|(ncbi)?(gene|probe|probeset|transcript|tax|spot|clone)?id|locuslink|unigene|gi"
    r"|chr|chrom|chromosome(name)?|seqnames?|strand|(gene|tx|transcript|chrom)?(start|end|stop)(position|bp)?"
    r"|pos|position|(gene|transcript|effective|eff|exon)?length|width|gc(content)?|gweight|gorder|index|unnamed\d+"
    r"|description|(gene)?title|(gene)?(bio)?type|annotation|notes?|comments?|cluster|module"
    r"|basemean|aveexpr|logcpm|log2?(fc|foldchange)|foldchange|lfcse|stat|p(val|value|adj)|adjpval|q(val|value)|fdr"
    r"|mean|average|median|sd|stdev|variance|total|sum"
)
_SAMPLE_CELLS = 200


def read_table(path: Path, grid: Grid, *, transposed: bool) -> Source:
    """Where the columns are genes (`transposed`), any name and any values may be a gene's: only text is annotation."""
    table = find_table(path, grid)
    warnings = grid.notes + table.warnings
    filled = [column for column in table.columns if not all(map(is_missing, column.cells))]
    if empty := [column.name for column in table.columns if column.name and all(map(is_missing, column.cells))]:
        warnings.append(f"Columns without values were left out: {listing(empty)}.")
    if len(filled) < 2:
        raise InputError(f"{path}: the table has no values beside its ids.")
    if len(filled) > 2 and _is_row_numbers(filled[0]) and not _holds_values(filled[1]):
        filled = filled[1:]
    if position := _id_position(filled):
        warnings.append(f"Ids were taken from column {filled[position].name!r}, and the first column for values.")
    ids, others = filled[position], filled[:position] + filled[position + 1 :]
    items = list(ids.cells)

    is_sample = [(transposed or not _is_annotation_heading(other.name)) and _holds_values(other) for other in others]
    columns = [column for column, kept in zip(others, is_sample, strict=True) if kept]
    annotations = [column for column, kept in zip(others, is_sample, strict=True) if not kept]
    if not columns:
        names = listing([column.name for column in others])
        raise InputError(f"{path}: no column of numbers among {names}. Each sample needs one.")
    matrix = to_matrix(path, columns, items, table.lines, decimal_mark(path, columns, table.lines, grid.delimiter))
    if not transposed and (codes := _code_columns(matrix)):
        annotations += [columns[at] for at in codes]
        columns = [column for at, column in enumerate(columns) if at not in codes]
        matrix = np.delete(matrix, codes, axis=1)

    symbols = _symbol_column(annotations)
    if unused := [column.name for column in annotations if column is not symbols]:
        warnings.append(f"Columns read as annotation, not as samples: {listing(unused, 12)}.")
    samples = [column.name for column in columns]
    warnings += doubts_about_ids(ids, table.lines) + ([] if transposed else doubts_about_samples(samples, matrix))
    return Source(
        items,
        ["" if is_missing(cell) else cell for cell in symbols.cells] if symbols else [""] * len(items),
        samples,
        matrix,
        warnings=warnings,
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_annotation_heading(name: str) -> bool:
    return any(pattern.fullmatch(_plain(name)) for pattern in (_SYMBOL, _NEXT_BEST_SYMBOL, _ANNOTATION))


def _id_position(columns: list[Column]) -> int:
    """The first column, unless it starts a run of samples and another is headed as ids."""
    first = columns[0]
    if not first.name or is_id_heading(first.name) or _is_annotation_heading(first.name):
        return 0
    if not (_holds_values(first) and _holds_values(columns[1])):
        return 0
    headed = [at for at, other in enumerate(columns) if is_id_heading(other.name) and not _holds_values(other)]
    return min(headed, key=lambda at: _SYMBOL.fullmatch(_plain(columns[at].name)) is not None, default=0)


def _holds_values(column: Column) -> bool:
    """Whether a column is numeric, stray words aside. Annotation has hardly any numbers, and many different words."""
    for cells in (column.cells[:: 1 + len(column.cells) // _SAMPLE_CELLS], column.cells):
        present = [cell for cell in cells if not is_missing(cell)]
        words = [cell for cell in present if not is_number(cell)]
        numbers = len(present) - len(words)
        if numbers and (4 * numbers >= len(present) or len(set(words)) <= 3):
            return True
    return False


def _is_row_numbers(column: Column) -> bool:
    """R and pandas number the rows in an unnamed column, and keep the numbers when rows are filtered."""
    if _plain(column.name) not in ("", "unnamed0", "index"):
        return False
    if not all(cell.isdecimal() and len(cell) < 8 and str(int(cell)) == cell for cell in column.cells):
        return False
    return max(map(int, column.cells)) <= 10 * len(column.cells)


def _code_columns(matrix: Floats) -> list[int]:
    """Columns of distinct whole numbers among columns of fractions: database ids or positions, whatever their name."""
    fractional = ~whole_columns(matrix)
    if len(matrix) < ENOUGH_ROWS or 2 * fractional.sum() <= len(fractional):
        return []
    inner = np.flatnonzero(fractional)
    edges = [*range(inner[0]), *range(inner[-1] + 1, len(fractional))]
    present = {at: matrix[np.isfinite(matrix[:, at]), at] for at in edges}
    return [at for at, values in present.items() if len(np.unique(values)) > 0.9 * len(values) >= ENOUGH_ROWS / 2]


def _symbol_column(annotations: list[Column]) -> Column | None:
    for pattern in (_SYMBOL, _NEXT_BEST_SYMBOL):
        for column in annotations:
            if pattern.fullmatch(_plain(column.name)) and not _holds_values(column):
                return column
    return None
