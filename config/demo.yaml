# Three small real datasets, offline.
datasets: config/demo.tsv
