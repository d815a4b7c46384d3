"""Single cells: from an h5ad file or Cell Ranger's output to a row of coordinates for each cell."""
