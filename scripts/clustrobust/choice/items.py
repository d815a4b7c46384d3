"""What can be clustered, and the options that apply to only some of it."""

from collections.abc import Callable, Iterable

from clustrobust.errors import InputError

APPLIES_TO = {
    **dict.fromkeys(("gene_sets", "condition", "threshold", "min_size", "max_size"), ("genes",)),
    **dict.fromkeys(("labels", "batch"), ("samples", "cells")),
    **dict.fromkeys(("layer", "embedding"), ("cells",)),
}


def idle_options(items: str, options: Iterable[str]) -> list[str]:
    return [name for name in options if items not in APPLIES_TO.get(name, [items])]


def refuse_idle(items: str, options: Iterable[str], spelt: Callable[[str], str] = str) -> None:
    """`spelt` gives an option's name as the user wrote it."""
    for name in idle_options(items, options):
        instead = f", or use {spelt('sample_table')}" if name in ("labels", "batch") else ""
        raise InputError(
            f"{spelt(name)} is for {' and '.join(APPLIES_TO[name])}, and not for {items}. Leave it out{instead}."
        )


def refuse_cells(items: str) -> None:
    """For data that are single cells."""
    if items != "cells":
        raise InputError(
            f"These data are single cells, so give --items cells and not --items {items}. For bulk data in an h5ad "
            'file, save a table with genes in rows: adata.to_df().T.to_csv("table.csv").'
        )
