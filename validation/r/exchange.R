# Matrices pass between Python and R as doubles, unrounded: the two dimensions, then the rows.
exchange_folder <- commandArgs(trailingOnly = TRUE)[1]
arguments <- commandArgs(trailingOnly = TRUE)[-1]

receive <- function(name) {
  path <- file.path(exchange_folder, paste0(name, ".in"))
  flat <- readBin(path, "double", file.size(path) / 8)
  flat[is.nan(flat)] <- NA
  matrix(flat[-(1:2)], flat[1], flat[2], byrow = TRUE)
}

send <- function(name, value) {
  value <- as.matrix(value)
  writeBin(as.double(c(dim(value), t(value))), file.path(exchange_folder, paste0(name, ".out")))
}
