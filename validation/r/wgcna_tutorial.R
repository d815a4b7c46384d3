# WGCNA with the settings of its tutorial, on as many matrices as the first argument says. Rows are genes; 0 is grey.
# The power is the second argument, or else the one that pickSoftThreshold estimates.
suppressPackageStartupMessages(library(WGCNA))
foreach::registerDoSEQ()

for (number in seq_len(as.numeric(arguments[1]))) {
  samples_by_genes <- t(receive(paste0("matrix", number)))
  power <- as.numeric(arguments[2])
  if (is.na(power)) power <- pickSoftThreshold(samples_by_genes, powerVector = c(1:10, seq(12, 20, 2)))$powerEstimate
  # Where no power gives a scale-free network, WGCNA's FAQ chooses one by the number of samples.
  if (is.na(power)) power <- 9 - findInterval(nrow(samples_by_genes), c(20, 30, 41))

  fit <- suppressWarnings(blockwiseModules(  # it warns if it finds no module
    samples_by_genes, power = power, TOMType = "unsigned", minModuleSize = 30, reassignThreshold = 0,
    mergeCutHeight = 0.25, pamRespectsDendro = FALSE, numericLabels = TRUE, nThreads = 1
  ))
  send(paste0("modules", number), fit$colors)
  send(paste0("power", number), power)
}
