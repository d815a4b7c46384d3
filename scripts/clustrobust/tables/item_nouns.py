"""What to call a dataset's rows and columns in text that people read."""

from typing import NamedTuple

from clustrobust.store.columns import CELL_TRANSFORMS


class Nouns(NamedTuple):
    row: str
    column: str


GENES = Nouns("gene", "sample")
CELLS = Nouns("cell", "dimension")
MIXED = Nouns("item", "column")


def nouns_for(*transforms: str | None) -> Nouns:
    """The nouns that fit all the datasets with these transforms. Only the transform tells cells from genes."""
    is_single_cell = [transform in CELL_TRANSFORMS for transform in transforms]
    if not any(is_single_cell):
        return GENES
    return CELLS if all(is_single_cell) else MIXED
