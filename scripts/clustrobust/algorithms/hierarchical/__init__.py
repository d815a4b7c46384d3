"""Agglomerative clustering under four linkages. They differ in how far a merged cluster is from the others."""

from typing import Any

from clustrobust.algorithms.method import CLUSTER_COUNTS, DEFAULT_CLUSTER_COUNT, PAPER_CLUSTER_COUNTS, Method

LINKAGES = ("average", "complete", "mcquitty", "ward")
HIERARCHICAL = "hierarchical"  # the name under which the linkages' mean is reported


def _linkage(label: str, citation: str, **options: dict[str, Any]) -> Method:
    return Method(
        label=label,
        family="Hierarchical",
        setting="k",
        setting_label="Number of clusters",
        values=list(PAPER_CLUSTER_COUNTS),
        default_value=DEFAULT_CLUSTER_COUNT,
        candidates=CLUSTER_COUNTS,
        value_schema={"type": "integer", "minimum": 1},
        sweep=f"clustrobust.algorithms.hierarchical.sweep:{label.lower()}",
        implementation="clustrobust (as R's dist, hclust and cutree)",
        citation=citation,
        memory_mb=lambda shape: shape.items * (4 * shape.items + 40 * shape.samples) / 1e6,
        cpu_seconds=lambda shape: 1 + shape.items**2 * (100 + shape.samples) / 1e10,
        options={
            "distance": {
                "enum": ["euclidean", "correlation"],
                "default": "euclidean",
                "description": "Euclidean distance, or 1 - r.",
            },
            "gaps": {
                "enum": ["skip", "fill", "drop"],
                "default": "skip",
                "description": "Skip missing values, fill them with the gene's mean, or drop the genes that have any.",
            },
            **options,
        },
        nested=True,
        counts_clusters=True,
        complexity=2,
    )


AVERAGE = _linkage("Average", "Sokal & Michener 1958, University of Kansas Science Bulletin 38:1409-1438")
COMPLETE = _linkage("Complete", "Sørensen 1948, Biologiske Skrifter 5(4):1-34")
MCQUITTY = _linkage("McQuitty", "McQuitty 1966, Educational and Psychological Measurement 26:825-831")
WARD = _linkage(
    "Ward",
    "Ward 1963, Journal of the American Statistical Association 58:236-244",
    variant={"enum": ["ward.D2", "ward.D"], "default": "ward.D2", "description": "ward.D2 squares the distances."},
)
