"""What the choices of samples and of cells share. A group is a cluster of either, as against a module of genes."""
