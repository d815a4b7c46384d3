"""The verbs that Python users call. They know no Snakemake and no job."""
