"""Reading an expression file of any kind."""

from pathlib import Path

from clustrobust.data.geo import is_geo, read_geo
from clustrobust.data.source import Source
from clustrobust.data.table import read_table
from clustrobust.data.text import parse_grid, read_content


def read_source(path: Path, *, transposed: bool = False) -> Source:
    """Read a DataSet SOFT file, a series matrix or a table. The content tells which, not the name.

    The matrix is as the file has it; `transposed` only says that a table's columns are genes.
    """
    content = read_content(path)
    if isinstance(content, str) and is_geo(content):
        return read_geo(path, content)
    return read_table(path, parse_grid(path, content), transposed=transposed)
