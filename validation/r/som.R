# som with its defaults, for each row of "grids": width, height, and 1 if hexagonal.
suppressPackageStartupMessages(library(som))

x <- receive("matrix")
fits <- apply(receive("grids"), 1, function(grid) {
  som(x, grid[1], grid[2], topol = if (grid[3]) "hexa" else "rect")
})
send("labels", sapply(fits, function(fit) fit$visual$x + fit$xdim * fit$visual$y))
send("errors", sapply(fits, function(fit) mean(fit$visual$qerror)))
