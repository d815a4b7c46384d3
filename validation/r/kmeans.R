# kmeans from given starts: one row of "starts" for each run, holding row numbers padded with NA.
# Arguments: the algorithm and the most iterations.
x <- receive("matrix")
fits <- apply(receive("starts"), 1, function(rows) {
  centres <- x[rows[!is.na(rows)], , drop = FALSE]
  suppressWarnings(kmeans(x, centres, iter.max = as.integer(arguments[2]), algorithm = arguments[1]))
})
send("labels", sapply(fits, function(fit) fit$cluster))
