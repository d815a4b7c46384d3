"""The four methods whose mean is reported as "hierarchical"."""

LINKAGES = ("average", "complete", "mcquitty", "ward")
