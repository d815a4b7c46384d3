"""Reading an expression file of any kind."""

from pathlib import Path

from clustrobust.data.geo.read import read_geo
from clustrobust.data.geo.record import is_geo
from clustrobust.data.grid import parse_grid
from clustrobust.data.notes import Notes
from clustrobust.data.source import Reading, Source
from clustrobust.data.table.labels import without_labels, without_totals
from clustrobust.data.table.read import read_table
from clustrobust.data.table.shapes import refuse_matrix_market
from clustrobust.data.text import Text, read_content


def read_source(path: Path, reading: Reading | None = None) -> Source:
    """Items x samples, from a GEO file or a table. The content tells which, not the name."""
    reading = reading or Reading()
    source = _as_laid_out(path, reading)
    if source.is_table:
        source = without_totals(source, reading.drop_rows)
    if reading.transpose:
        source = without_totals(source.turned(), reading.drop_rows) if source.is_table else source.turned()
    return without_labels(source, reading.drop_rows) if source.is_table else source


def _as_laid_out(path: Path, reading: Reading) -> Source:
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
