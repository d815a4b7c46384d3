# dist, hclust and cutree. Arguments: the distance, the treatment of missing values, then hclust's methods.
# Each method's result is items x numbers of clusters; 0 is an item that was dropped.
x <- receive("matrix")
clusters <- c(receive("clusters"))
kept <- if (arguments[2] == "drop") complete.cases(x) else rep(TRUE, nrow(x))
if (arguments[2] == "fill") x[is.na(x)] <- rowMeans(x, na.rm = TRUE)[row(x)[is.na(x)]]
x <- x[kept, ]

if (arguments[1] == "euclidean") {
  distances <- dist(x)
} else {
  r <- suppressWarnings(cor(t(x), use = "pairwise"))
  r[tcrossprod(!is.na(x)) < 3] <- NA
  distances <- as.dist(1 - r)
}
# hclust refuses undefined distances.
if (anyNA(distances)) distances[is.na(distances)] <- max(distances, na.rm = TRUE)

for (method in arguments[-(1:2)]) {
  labels <- matrix(0, length(kept), length(clusters))
  labels[kept, ] <- cutree(hclust(distances, method), clusters)
  send(method, labels)
}
