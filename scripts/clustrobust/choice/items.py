"""Single cells cannot be clustered as anything else."""

from clustrobust.errors import InputError


def refuse_cells(items: str) -> None:
    """For data that are single cells."""
    if items != "cells":
        raise InputError(
            f"These data are single cells, so give --items cells and not --items {items}. For bulk data in an h5ad "
            'file, save a table with genes in rows: adata.to_df().T.to_csv("table.csv").'
        )
