# WGCNA with the settings of its tutorial, at the power that pickSoftThreshold estimates. Rows are genes; 0 is grey.
suppressPackageStartupMessages(library(WGCNA))
foreach::registerDoSEQ()

samples_by_genes <- t(receive("matrix"))
power <- pickSoftThreshold(samples_by_genes, powerVector = c(1:10, seq(12, 20, 2)))$powerEstimate
# Where no power gives a scale-free network, WGCNA's FAQ chooses one by the number of samples.
if (is.na(power)) power <- 9 - findInterval(nrow(samples_by_genes), c(20, 30, 41))

fit <- blockwiseModules(
  samples_by_genes, power = power, TOMType = "unsigned", minModuleSize = 30, reassignThreshold = 0,
  mergeCutHeight = 0.25, pamRespectsDendro = FALSE, numericLabels = TRUE, nThreads = 1
)
send("modules", fit$colors)
send("power", power)
