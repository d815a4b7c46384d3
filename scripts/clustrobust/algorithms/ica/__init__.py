"""Independent component analysis. A module is the genes that stand out on one component, so modules may overlap."""

from clustrobust.algorithms.method import Method

METHOD = Method(
    label="ICA",
    family="Decomposition",
    setting="components",
    setting_label="Number of components",
    values=[5, 10, 20, 30, 50, 75, 100],
    default_value=10,
    value_schema={"type": "integer", "minimum": 1},
    sweep="clustrobust.algorithms.ica.sweep:sweep",
    implementation="scikit-learn's FastICA",
    citation="Hyvärinen 1999, IEEE Transactions on Neural Networks 10:626-634",
    memory_mb=lambda shape: 100 + shape.items * shape.samples * 48 / 1e6,
    cpu_seconds=lambda shape: 2 + shape.items * min(shape.samples, 150) / 1e5,
    options={
        "cutoff": {
            "type": "number",
            "exclusiveMinimum": 0,
            "default": 4,
            "description": "A member lies more than this many robust standard deviations out on its component.",
        },
        "max_iterations": {
            "type": "integer",
            "minimum": 1,
            "default": 200,
            "description": "A run that has not converged by then stops, with a note.",
        },
    },
    complexity=1,
    random=True,
)
