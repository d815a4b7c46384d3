# limma's removeBatchEffect, keeping the conditions. `samples` has a row for each: its condition, then one or two batches.
factors <- lapply(as.data.frame(receive("samples")), factor)
design <- if (nlevels(factors[[1]]) > 1) model.matrix(~ factors[[1]]) else matrix(1, length(factors[[1]]))
second <- if (length(factors) > 2) factors[[3]]
send("adjusted", limma::removeBatchEffect(receive("matrix"), factors[[2]], second, design = design))
