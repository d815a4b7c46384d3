"""What preparing a file needs, judged before it is read. The Snakefile uses it, so it imports no numpy."""

from clustrobust.data import limits

_PACKING = 5  # gzip's usual ratio for a table
_BYTES_PER_ROW = 450
_BYTES_PER_CELL = 10
_SHORTEST_ROW = 16
_SHORTEST_CELL = 2


def prepare_memory_mb(file_bytes: int, name: str) -> float:
    """Peak use beyond what it takes to start Python: the text, and as many rows and cells as it could hold."""
    text = min(file_bytes * (_PACKING if name.lower().endswith((".gz", ".xlsx")) else 1), limits.MAX_BYTES)
    rows, cells = min(text / _SHORTEST_ROW, limits.MAX_ROWS), min(text / _SHORTEST_CELL, limits.MAX_CELLS)
    return (text + _BYTES_PER_ROW * rows + _BYTES_PER_CELL * cells) / 2**20


def cells_memory_mb(file_bytes: int) -> float:
    """A few blocks of cells, and the values that are not zero, which may have to be held and may have been packed."""
    return 500 + max(file_bytes, _PACKING * min(file_bytes, 2**30)) / 2**20
