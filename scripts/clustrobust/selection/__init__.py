"""What `choose` does: selecting a clustering of genes, samples or cells, and grading its clusters.

Start with `genes/steps.py` for genes, and with `steps.py` for samples and cells.
"""
