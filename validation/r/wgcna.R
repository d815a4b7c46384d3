# WGCNA's blockwiseModules, with its defaults, at each of the given powers. Rows of the results are genes; 0 is grey.
# Arguments such as deepSplit=4 or networkType=signed change a default.
suppressPackageStartupMessages(library(WGCNA))

samples_by_genes <- t(receive("matrix"))
changed <- list()
for (pair in strsplit(arguments, "=")) changed[[pair[1]]] <- type.convert(pair[2], as.is = TRUE)

fits <- lapply(receive("powers"), function(power) {
  fixed <- list(quote(samples_by_genes), power = power, numericLabels = TRUE, nThreads = 1)
  do.call(blockwiseModules, c(fixed, changed))
})
send("modules", sapply(fits, function(fit) fit$colors))
send("unmerged", sapply(fits, function(fit) fit$unmergedColors))
send("blocks", fits[[1]]$blocks)
