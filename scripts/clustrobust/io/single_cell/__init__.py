"""Reading single cells from an h5ad file, an AnnData object or Cell Ranger's output."""
