# The paper's study. A file given with --configfile is merged into this one. README.md beside it lists every key.
datasets: config/paper.tsv
