# Fisher's one-sided test of each module against each set, both as rows of 0 and 1 over the genes.
modules <- receive("modules")
sets <- receive("sets")
tail_of <- function(module, set) {
  fisher.test(factor(modules[module, ], 0:1), factor(sets[set, ], 0:1), alternative = "greater")$p.value
}
p <- outer(seq_len(nrow(modules)), seq_len(nrow(sets)), Vectorize(tail_of))
send("p", p)
send("q", matrix(p.adjust(p, "BH"), nrow(p)))
