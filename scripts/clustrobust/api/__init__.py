"""The functions that Python users call, and their results. They run in the caller's process, without Snakemake."""
