"""Leiden's communities in the graph of nearest neighbours, as single cells are usually clustered."""

from clustrobust.algorithms.method import Method

METHOD = Method(
    label="Leiden",
    family="Graph-based",
    setting="resolution",
    setting_label="Resolution",
    values=[0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.2, 1.5, 2],
    default_value=1,
    candidates=[0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.5, 2],
    value_schema={"type": "number", "exclusiveMinimum": 0},
    sweep="clustrobust.algorithms.leiden.sweep:sweep",
    implementation="graspologic-native, on scikit-learn's exact nearest neighbours",
    citation="Traag, Waltman & van Eck 2019, Scientific Reports 9:5233",
    memory_mb=lambda shape: 100 + shape.items * (0.002 + 0.003 * shape.threads),
    cpu_seconds=lambda shape: 1 + shape.items / 2000 + shape.items**2 * (10 + shape.samples) / 1e10,
    options={
        "neighbours": {
            "type": "integer",
            "minimum": 1,
            "maximum": 500,
            "default": 15,
            "description": "Each cell is joined to this many nearest others, by Euclidean distance.",
        },
        "iterations": {
            "type": "integer",
            "minimum": 1,
            "default": 2,
            "description": "How often the algorithm starts again from its own result.",
        },
    },
    max_threads=8,
    complexity=2,
    random=True,
)
