"""What `choose` does: selecting a clustering of genes (`genes`), samples or cells, and grading its clusters."""
