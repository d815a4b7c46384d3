# Pearson correlation between rows, over the samples that both have.
x <- receive("matrix")
r <- suppressWarnings(cor(t(x), use = "pairwise.complete.obs")) # it warns of each constant row
r[tcrossprod(!is.na(x)) < as.integer(arguments[1])] <- NA
send("r", r)
