# Snakemake uses this profile without being asked.
scheduler: greedy
# With these two a killed run simply resumes. The workflow takes its own lock on the results folder.
rerun-incomplete: true
nolock: true
# A job records the content of what it read, so a data file that has only moved need not re-run it.
rerun-triggers: [mtime, params, code, software-env]
