"""Reading a bulk expression file of any format. Start here: `read_source` passes the file to the right reader."""

from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io.delimited import parse_grid
from clustrobust.io.geo.read import read_geo
from clustrobust.io.geo.soft import is_geo
from clustrobust.io.notes import Notes, listing
from clustrobust.io.source import ReadOptions, Source
from clustrobust.io.table.non_gene_rows import without_labels, without_totals
from clustrobust.io.table.read import read_table
from clustrobust.io.table.unsupported import refuse_matrix_market
from clustrobust.io.text import Text, read_content


def read_source(path: Path, options: ReadOptions | None = None, content: Text | None = None) -> Source:
    """Genes x samples, from a GEO file or a table. The format is detected from the content, not the name.

    If the `content` is given, `path` only names it in messages.
    """
    options = options or ReadOptions()
    source = _read_untransposed(path, content or read_content(path, options.encoding), options)
    if source.is_table:
        source = without_totals(source, options.drop_rows)
    if options.transpose:
        source = source.transposed()
        if source.is_table:
            source = without_totals(source, options.drop_rows)
    if source.is_table:
        source = without_labels(source, options.drop_rows)
    return source


def _read_untransposed(path: Path, content: Text | bytes, options: ReadOptions) -> Source:
    notes = Notes()
    if isinstance(content, Text):
        if is_geo(content):
            return read_geo(path, content, options, notes)
        refuse_matrix_market(path, content)
        if not options.encoding and not content.encoding.startswith("utf"):
            notes.warn(
                f"The file is not UTF-8, and was read as Western European. Confirm it with --encoding "
                f"{content.encoding}, or name another if any id looks wrong."
            )
    grid = parse_grid(path, content, notes, options.worksheet, of_numbers=True)
    try:
        return read_table(path, grid, options, notes)
    except InputError as error:
        if not grid.worksheets[1:]:
            raise
        sheet, *others = grid.worksheets
        raise type(error)(
            f"{error}\nThis concerns sheet {sheet!r}. To read another, give --worksheet one of {listing(others, 20)}."
        ) from error
