# ConsensusClusterPlus's matrices for k = 2 to 8, the samples that it drew, and the time of its resampling alone.
suppressMessages(library(ConsensusClusterPlus))
values <- receive("matrix")
dimnames(values) <- list(seq_len(nrow(values)), seq_len(ncol(values)))
draws <- NULL
seconds <- NA

# Two of its inner functions are wrapped, to see what they do without changing it.
inner <- asNamespace("ConsensusClusterPlus")
draw <- inner$sampleCols
assignInNamespace("sampleCols", function(...) {
  drawn <- draw(...)
  draws <<- rbind(draws, drawn$subcols)
  drawn
}, inner)
resample <- inner$ccRun
assignInNamespace("ccRun", function(...) {
  seconds <<- system.time(matrices <- resample(...))[["elapsed"]]
  matrices
}, inner)

pdf(NULL)
found <- suppressMessages(ConsensusClusterPlus(
  values, maxK = 8, reps = as.integer(arguments[3]), innerLinkage = arguments[1], distance = arguments[2], seed = 1
))
send("draws", draws - 1)
send("seconds", seconds)
send("consensus", do.call(rbind, lapply(found[-1], function(at_k) at_k$consensusMatrix)))
send("labels", sapply(found[-1], function(at_k) at_k$consensusClass))
