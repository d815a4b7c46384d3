"""How large an input may be."""

from pathlib import Path

from clustrobust.errors import TooLargeError

MAX_BYTES = 2 * 2**30  # once unpacked
MAX_WORKBOOK_BYTES = 256 * 2**20  # of unpacked XML, which is slow to read
MAX_ROWS = 2_000_000
MAX_CELLS = 100_000_000


def check_size(path: Path | str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLargeError(
            f"{path}: it has more than {limit:,} {unit}, which is the limit. Keep fewer rows or columns.",
        )


def too_many_items(count: int, limit: int, are_cells: bool) -> str | None:
    """The error message if there are too many usable genes or cells to cluster, and otherwise None."""
    if count <= limit:
        return None
    if are_cells:
        noun, remedy = "cells", "Filter the cells"
    else:
        noun, remedy = "genes", "Keep the most variable genes with `top`"
    return f"There are {count:,} usable {noun}, over the limit of {limit:,}. {remedy}, or raise limits.items."
