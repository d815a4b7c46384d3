# Snakemake uses this profile without being asked.
scheduler: greedy
# With these two a killed run simply resumes. The workflow takes its own lock on the results folder.
rerun-incomplete: true
nolock: true
