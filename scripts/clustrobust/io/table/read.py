"""Reading a user's expression table: its ids, its annotation and its samples."""

from collections.abc import Sequence
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid
from clustrobust.io.notes import Notes, listing
from clustrobust.io.numbers import to_matrix
from clustrobust.io.patterns import flags, patterns_for
from clustrobust.io.source import ReadOptions, Source, pick_columns, pick_rows
from clustrobust.io.spreadsheet_cells import Table, as_symbols
from clustrobust.io.table import samples, unsupported
from clustrobust.io.table.columns import (
    Column,
    classify_columns,
    find_ids,
    find_symbols,
    names_of,
    position_named,
    warn_about_ids,
    without_row_numbers,
)
from clustrobust.io.table.gct_pcl import Declared, declared_table
from clustrobust.io.table.header import find_table
from clustrobust.io.table.non_gene_rows import without_text_rows


def read_table(path: Path, grid: Grid, options: ReadOptions, notes: Notes) -> Source:
    """Find the ids, choose the sample columns by their headings and then by their values, and read the numbers.

    In a transposed table the columns are genes, which can have any name and any values, so only text is annotation.
    """
    declared = declared_table(path, grid, notes)
    if declared:
        table, columns = declared.table, classify_columns(declared.table)
    else:
        table, columns = _plain_table(path, grid, options, notes)
    ids, others = _ids_and_others(path, columns, declared, options, notes)
    if declared:
        numeric = [column for column in others if column.position >= declared.first_sample]
    else:
        numeric = [column for column in others if column.holds_values]
    if not numeric:
        raise InputError(
            f"{path}: there is no column of numbers among {listing(names_of(others))}. Each sample needs one."
        )
    chosen = [numeric[at] for at in pick_columns(path, names_of(numeric), options, notes)]
    guess_samples = not (declared or options.transpose or options.samples.wanted)
    excluded = _excluded_by_heading(path, chosen, ids, others, options.may_be_one_sample) if guess_samples else {}
    chosen = _except(chosen, *excluded.values())

    rows = pick_rows(path, ids.cells, options, notes)
    table, items = table.rows(rows), [ids.cells[at] for at in rows]
    names, not_chosen = names_of(chosen), names_of(_except(numeric, chosen))
    try:
        matrix = to_matrix(path, table, [column.position for column in chosen], items, options)
    except InputError:
        if guess_samples:
            samples.refuse_mixed_headings(path, names, not_chosen)
        raise
    if guess_samples:
        kept = samples.select_by_values(path, names, matrix, not_chosen, notes)
        if len(kept) < len(chosen):
            excluded["because they do not look like samples"] = _except(chosen, [chosen[at] for at in kept])
            chosen, matrix = [chosen[at] for at in kept], matrix.take(kept, axis=1)
    elif options.samples.wanted and not options.transpose:
        samples.warn_if_mixed(names, matrix, not_chosen, notes)

    annotation = _except(others, numeric)
    symbols = find_symbols(annotation, or_description=bool(declared and declared.format == "GCT"))
    _note_columns(excluded, _except(annotation, [symbols] if symbols else []), chosen, numeric, guess_samples, notes)
    warn_about_ids(items, table.lines, annotation, notes)
    named = as_symbols([symbols.cells[at] for at in rows]) if symbols else [""] * len(items)
    if symbols and symbols.name.lower() == "description":  # where GCT prescribes "na" for none
        named = ["" if name == "na" else name for name in named]
    return Source(items, named, names_of(chosen), matrix, notes, id_column=ids.name)


def _plain_table(path: Path, grid: Grid, options: ReadOptions, notes: Notes) -> tuple[Table, list[Column]]:
    unsupported.refuse_bare_counts(path, grid)
    table = find_table(path, grid, notes)
    columns = classify_columns(table)
    numeric = [column.position for column in columns[1:] if column.holds_values]
    trimmed = without_text_rows(path, table, numeric, options.drop_rows, notes)
    return trimmed, columns if trimmed is table else classify_columns(trimmed)


def _ids_and_others(
    path: Path, columns: list[Column], declared: Declared | None, options: ReadOptions, notes: Notes
) -> tuple[Column, list[Column]]:
    filled = [column for column in columns if not column.is_empty]
    if len(filled) < 2:
        raise InputError(f"{path}: the table has no values beside its ids.")
    if not declared:
        filled = without_row_numbers(filled)
    if options.id_column:
        ids = columns[position_named(path, names_of(columns), options.id_column)]
    else:
        ids = columns[declared.ids] if declared else find_ids(filled, notes)
    empty = [column for column in columns[declared.first_sample if declared else 0 :] if column.is_empty]
    if names := list(filter(None, names_of(empty))):
        notes.leave_out("columns", names, "for lack of values", "Check that none of them is a sample.")
    return ids, _except(filled, [ids])


def _excluded_by_heading(
    path: Path, numeric: list[Column], ids: Column, others: list[Column], may_be_one_sample: bool
) -> dict[str, list[Column]]:
    """The columns that their headings rule out, by reason. It raises an error if those left are not a matrix."""
    excluded = {
        why: [numeric[at] for at in found] for why, found in samples.exclude_by_heading(names_of(numeric)).items()
    }
    left = _except(numeric, *excluded.values())
    unsupported.refuse_long_table(path, ids, others, left)
    if not left:
        raise InputError(
            f"{path}: no column is a sample, since {listing(names_of(numeric), 12)} are headed as annotation or "
            "statistics. Give the table of expression values, or name the samples with --samples, as in --samples '*'."
        )
    unsupported.refuse_one_sample(path, names_of(left), is_allowed=may_be_one_sample)
    return excluded


def _note_columns(
    excluded: dict[str, list[Column]],
    annotation: list[Column],
    chosen: list[Column],
    numeric: list[Column],
    guess_samples: bool,
    notes: Notes,
) -> None:
    excluded[samples.AS_ANNOTATION] = sorted(
        annotation + excluded.get(samples.AS_ANNOTATION, []), key=lambda found: found.position
    )
    remedy = ""
    if guess_samples and any(excluded.values()):
        confirming = flags("--samples", patterns_for(names_of(chosen), names_of(_except(numeric, chosen))))
        remedy = f"Confirm the samples with {confirming}, or choose others."
    for why, columns in excluded.items():
        notes.leave_out("columns", names_of(columns), why, remedy)
    if nameless := names_of(chosen).count(""):
        notes.warn(
            f"Columns without a name were read as samples, {nameless} in all. To leave them out, give --samples '?*'."
        )


def _except(columns: Sequence[Column], *excluded: Sequence[Column]) -> list[Column]:
    gone = set().union(*excluded)
    return [column for column in columns if column not in gone]
