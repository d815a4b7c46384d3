"""Reading an expression file of any kind."""

from pathlib import Path

from clustrobust.io.delimited import parse_grid
from clustrobust.io.geo.read import read_geo
from clustrobust.io.geo.soft import is_geo
from clustrobust.io.notes import Notes
from clustrobust.io.source import ReadOptions, Source
from clustrobust.io.table.non_gene_rows import without_labels, without_totals
from clustrobust.io.table.read import read_table
from clustrobust.io.table.unsupported import refuse_matrix_market
from clustrobust.io.text import Text, read_content


def read_source(path: Path, reading: ReadOptions | None = None) -> Source:
    """Items x samples, from a GEO file or a table. The content tells which, not the name."""
    reading = reading or ReadOptions()
    source = _as_laid_out(path, reading)
    if source.is_table:
        source = without_totals(source, reading.drop_rows)
    if reading.transpose:
        source = without_totals(source.turned(), reading.drop_rows) if source.is_table else source.turned()
    return without_labels(source, reading.drop_rows) if source.is_table else source


def _as_laid_out(path: Path, reading: ReadOptions) -> Source:
    content, notes = read_content(path, reading.encoding), Notes()
    if isinstance(content, Text):
        if is_geo(content):
            return read_geo(path, content, reading, notes)
        refuse_matrix_market(path, content)
        if not reading.encoding and not content.encoding.startswith("utf"):
            notes.warn(
                f"The file is not UTF-8, and was read as Western European. Confirm it with --encoding "
                f"{content.encoding}, or name another if any id looks wrong."
            )
    return read_table(path, parse_grid(path, content, notes, reading.worksheet), reading, notes)
