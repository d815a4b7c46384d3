# DESeq2's size factors, with the third of the genes that vary least after a first normalisation as the control genes.
counts <- receive("counts")
counts <- counts[apply(counts > 0, 1, all), ]
ratios <- log(t(t(counts) / DESeq2::estimateSizeFactorsForMatrix(counts))) - rowMeans(log(counts))
spread <- rowSums(ratios^2)
send("factors", DESeq2::estimateSizeFactorsForMatrix(counts, controlGenes = spread <= quantile(spread, 1 / 3)))
