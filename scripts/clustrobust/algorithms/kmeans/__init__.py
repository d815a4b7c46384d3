"""k-means by Lloyd's algorithm, from one random start for each k."""

from clustrobust.algorithms.method import CLUSTER_COUNTS, DEFAULT_CLUSTER_COUNT, PAPER_CLUSTER_COUNTS, Method

METHOD = Method(
    label="k-means",
    family="Partitioning",
    setting="k",
    setting_label="Number of clusters",
    values=list(PAPER_CLUSTER_COUNTS),
    default_value=DEFAULT_CLUSTER_COUNT,
    candidates=CLUSTER_COUNTS,
    value_schema={"type": "integer", "minimum": 1},
    sweep="clustrobust.algorithms.kmeans.sweep:sweep",
    implementation="clustrobust (as R's kmeans with Lloyd's algorithm)",
    citation="Lloyd 1982, IEEE Transactions on Information Theory 28:129-137",
    memory_mb=lambda shape: shape.items * (shape.threads * (1200 + 16 * shape.samples) + 32 * shape.samples) / 1e6,
    cpu_seconds=lambda shape: 1 + shape.items * (40 + shape.samples) / 3e5,
    options={
        "starts": {
            "enum": ["shared", "independent"],
            "default": "shared",
            "description": "Start from the first k rows of one seeded permutation, or of a new one for each k.",
        },
        "max_iterations": {
            "type": "integer",
            "minimum": 1,
            "default": 1000,
            "description": "A run that has not converged by then stops, with a note.",
        },
    },
    max_threads=4,
    counts_clusters=True,
    complexity=1,
    random=True,
)
