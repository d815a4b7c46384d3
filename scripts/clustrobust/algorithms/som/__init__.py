"""Kohonen's self-organising map, trained online with the defaults of R's `som` package."""

from clustrobust.algorithms.method import Method

METHOD = Method(
    label="SOM",
    family="Neural network",
    setting="grid",
    setting_label="Grid size and type",
    values=[f"{size}-{kind}" for size in ("10x20", "15x15", "10x25", "11x25", "15x20") for kind in ("rect", "hex")],
    default_value="10x25-rect",
    candidates=[
        f"{size}-rect"
        for size in ("2x3", "3x3", "4x5", "5x6", "7x7", "8x9", "10x10", "12x12", "14x14", "15x20", "20x22")
    ],
    value_schema={"type": "string", "pattern": "^[1-9][0-9]*x[1-9][0-9]*-(rect|hex)$"},
    sweep="clustrobust.algorithms.som.sweep:sweep",
    implementation="clustrobust (as R's som package with its defaults)",
    citation="Kohonen 1982, Biological Cybernetics 43:59-69",
    memory_mb=lambda shape: shape.items * shape.samples * 40 / 1e6,
    cpu_seconds=lambda shape: 1 + shape.items * (10 + shape.samples) / 1.4e5,
    max_threads=4,
    ordered=False,
    counts_clusters=True,
    complexity=1,
)
