# A plug-in command: partitioning around medoids, from the cluster package that comes with R.
# Usage: Rscript pam.R MATRIX LABELS K
arguments <- commandArgs(trailingOnly = TRUE)
expression <- read.delim(arguments[1], row.names = 1)
labels <- cluster::pam(expression, k = as.integer(arguments[3]), cluster.only = TRUE, pamonce = 5)
writeLines(as.character(labels), arguments[2])
