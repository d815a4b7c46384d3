# Makes a demo dataset from the R package that ships it. Usage: Rscript make.R FOLDER NAME...

GENES <- 2000

package_data <- function(name, package) {
  found <- new.env()
  data(list = name, package = package, envir = found)
  found
}

cho <- function() {
  yeast <- package_data("yeast", "som")$yeast
  values <- as.matrix(yeast[, -1])
  ids <- as.character(yeast$Gene)
  dimnames(values) <- list(ids, paste0("min", seq(0, 160, 10)))
  # Near the background the logarithm of these intensities is noise, which would top a ranking by variance.
  values <- values[apply(values, 1, median) >= 100 & !ids %in% ids[duplicated(ids)], ]
  values[values <= 0] <- NA
  log2(values)
}

spellman <- function() {
  table <- package_data("Spellman", "minerva")$Spellman
  values <- t(as.matrix(table[, -1]))
  colnames(values) <- paste0("min", table$time)
  values
}

golub <- function() {
  study <- package_data("golub", "multtest")
  values <- study$golub
  classes <- c("ALL", "AML")[study$golub.cl + 1]
  dimnames(values) <- list(study$golub.gnames[, 3], paste0(classes, seq_along(classes)))
  values
}

most_variable <- function(values) {
  spread <- apply(values, 1, var, na.rm = TRUE)
  values[sort(order(-spread)[seq_len(GENES)]), ]
}

arguments <- commandArgs(trailingOnly = TRUE)
for (name in arguments[-1]) {
  values <- round(most_variable(match.fun(name)()), 3)
  stream <- gzfile(file.path(arguments[1], paste0(name, ".tsv.gz")), "w", compression = 9)
  table <- data.frame(gene = rownames(values), values, check.names = FALSE)
  write.table(format(table, scientific = FALSE, trim = TRUE, justify = "none", drop0trailing = TRUE) |>
    replace(is.na(table), ""), stream, sep = "\t", quote = FALSE, row.names = FALSE)
  close(stream)
}
