"""What several methods share: correlations, their graph with its threshold and cliques, and linkage trees."""
