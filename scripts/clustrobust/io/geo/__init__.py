"""The Gene Expression Omnibus: fetching its files, and reading them."""
