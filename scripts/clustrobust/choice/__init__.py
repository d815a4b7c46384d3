"""What `choose` does: gene modules in `genes`, and clusters of `samples` and `cells`, which share `groups`."""
