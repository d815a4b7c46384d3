"""The built-in algorithms: each name and the module that implements it."""

MODULES = {
    "average": "clustrobust.algorithms.average",
    "complete": "clustrobust.algorithms.complete",
    "mcquitty": "clustrobust.algorithms.mcquitty",
    "ward": "clustrobust.algorithms.ward",
    "kmeans": "clustrobust.algorithms.kmeans",
    "som": "clustrobust.algorithms.som",
    "qt": "clustrobust.algorithms.qt",
    "wgcna": "clustrobust.algorithms.wgcna.method",
    "paraclique": "clustrobust.algorithms.paraclique",
    "nnn": "clustrobust.algorithms.nnn",
    "click": "clustrobust.algorithms.click.method",
}
