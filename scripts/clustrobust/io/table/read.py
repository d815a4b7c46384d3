"""Reading a user's expression table: its ids, its annotation and its samples."""

from collections.abc import Sequence
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid
from clustrobust.io.notes import Notes, listing
from clustrobust.io.numbers import to_matrix
from clustrobust.io.patterns import flags, patterns_for
from clustrobust.io.source import ReadOptions, Source, pick_columns, pick_rows
from clustrobust.io.spreadsheet_cells import Table
from clustrobust.io.table import samples, unsupported
from clustrobust.io.table.columns import (
    Column,
    as_symbols,
    doubt_ids,
    find_ids,
    find_symbols,
    names_of,
    position_named,
    survey,
    without_row_numbers,
)
from clustrobust.io.table.gct_pcl import Declared, declared_table
from clustrobust.io.table.header import find_table
from clustrobust.io.table.non_gene_rows import without_text_rows


def read_table(path: Path, grid: Grid, reading: ReadOptions, notes: Notes) -> Source:
    """Where the columns are genes, any name and any values may be a gene's, so only text is annotation."""
    declared = declared_table(path, grid, notes)
    table, columns = (declared.table, survey(declared.table)) if declared else _plain_table(path, grid, reading, notes)
    ids, others = _ids_and_others(path, columns, declared, reading, notes)
    valued = [
        column for column in others if (column.position >= declared.first_sample if declared else column.holds_values)
    ]
    if not valued:
        raise InputError(f"{path}: no column of numbers among {listing(names_of(others))}. Each sample needs one.")
    chosen = [valued[at] for at in pick_columns(path, names_of(valued), reading, notes)]
    is_open = not (declared or reading.transpose or reading.samples.wanted)
    unwanted = _by_heading(path, chosen, ids, others) if is_open else {}
    chosen = _less(chosen, *unwanted.values())

    rows = pick_rows(path, ids.cells, reading, notes)
    table, items = table.rows(rows), [ids.cells[at] for at in rows]
    names, passed_over = names_of(chosen), names_of(_less(valued, chosen))
    try:
        matrix = to_matrix(path, table, [column.position for column in chosen], items, reading)
    except InputError:
        if is_open:
            samples.refuse_unlike_headings(path, names, passed_over)
        raise
    if is_open:
        kept = samples.by_values(path, names, matrix, passed_over, notes)
        if len(kept) < len(chosen):
            unwanted["as unlike the samples"] = _less(chosen, [chosen[at] for at in kept])
            chosen, matrix = [chosen[at] for at in kept], matrix.take(kept, axis=1)
    elif reading.samples.wanted and not reading.transpose:
        samples.doubt_choice(names, matrix, passed_over, notes)

    annotation = _less(others, valued)
    symbols = find_symbols(annotation, or_description=bool(declared and declared.format == "GCT"))
    _note_columns(unwanted, _less(annotation, [symbols] if symbols else []), chosen, valued, is_open, notes)
    doubt_ids(items, table.lines, annotation, notes)
    named = as_symbols([symbols.cells[at] for at in rows]) if symbols else [""] * len(items)
    return Source(items, named, names_of(chosen), matrix, notes, id_column=ids.name)


def _plain_table(path: Path, grid: Grid, reading: ReadOptions, notes: Notes) -> tuple[Table, list[Column]]:
    unsupported.refuse_bare_counts(path, grid)
    table = find_table(path, grid, notes)
    columns = survey(table)
    valued = [column.position for column in columns[1:] if column.holds_values]
    trimmed = without_text_rows(path, table, valued, reading.drop_rows, notes)
    return trimmed, columns if trimmed is table else survey(trimmed)


def _ids_and_others(
    path: Path, columns: list[Column], declared: Declared | None, reading: ReadOptions, notes: Notes
) -> tuple[Column, list[Column]]:
    filled = [column for column in columns if not column.is_empty]
    if len(filled) < 2:
        raise InputError(f"{path}: the table has no values beside its ids.")
    if not declared:
        filled = without_row_numbers(filled)
    if reading.id_column:
        ids = columns[position_named(path, names_of(columns), reading.id_column)]
    else:
        ids = columns[declared.ids] if declared else find_ids(filled, notes)
    empty = [column for column in columns[declared.first_sample if declared else 0 :] if column.is_empty]
    if names := list(filter(None, names_of(empty))):
        notes.leave_out("columns", names, "for lack of values", "Check that none of them is a sample.")
    return ids, _less(filled, [ids])


def _by_heading(path: Path, valued: list[Column], ids: Column, others: list[Column]) -> dict[str, list[Column]]:
    """The columns that their headings rule out, by the reason. It raises if what is left is no matrix."""
    unwanted = {why: [valued[at] for at in found] for why, found in samples.by_heading(names_of(valued)).items()}
    left = _less(valued, *unwanted.values())
    unsupported.refuse_long_table(path, ids, others, left)
    if not left:
        raise InputError(
            f"{path}: no column is a sample, since {listing(names_of(valued), 12)} are headed as annotation or "
            "statistics. Give the table of expression values, or name the samples with --samples, as in --samples '*'."
        )
    unsupported.refuse_one_sample(path, names_of(left))
    return unwanted


def _note_columns(
    unwanted: dict[str, list[Column]],
    annotation: list[Column],
    chosen: list[Column],
    valued: list[Column],
    is_open: bool,
    notes: Notes,
) -> None:
    unwanted["as annotation"] = sorted(annotation + unwanted.get("as annotation", []), key=lambda found: found.position)
    remedy = ""
    if is_open and any(unwanted.values()):
        confirming = flags("--samples", patterns_for(names_of(chosen), names_of(_less(valued, chosen))))
        remedy = f"Confirm the samples with {confirming}, or choose others."
    for why, columns in unwanted.items():
        notes.leave_out("columns", names_of(columns), why, remedy)
    if nameless := names_of(chosen).count(""):
        notes.warn(f"Columns without a name were read as samples: {nameless}. To leave them out, give --samples '?*'.")


def _less(columns: Sequence[Column], *unwanted: Sequence[Column]) -> list[Column]:
    gone = set().union(*unwanted)
    return [column for column in columns if column not in gone]
