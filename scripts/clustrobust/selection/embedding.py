"""Places samples and cells in two dimensions, for drawing only."""

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.io.sample_table import Annotations
from clustrobust.selection.points import Points
from clustrobust.selection.stored import Output

LANDMARKS = 1500  # cells on which the t-SNE is computed
LANDMARKS_OF_CLUSTER = 15
NEIGHBOURS = 5


def embedding_output(points: Points, annotations: Annotations, clusters: Ints) -> Output:
    """`clusters` has a label for every sample or cell. On two principal components, cell types would overlap."""
    data = points.data
    if points.items == "samples":
        from sklearn.decomposition import PCA  # slow to import

        axes, name = "PC", "the first two principal components"
        coordinates = PCA(2, random_state=0).fit_transform(points.coordinates)
    elif annotations.picture:
        axes, name = annotations.picture_name, f"the file's own {annotations.picture_name}"
        coordinates = np.array(annotations.picture)[data.rows]
    else:
        axes, (name, coordinates) = "t-SNE", _tsne(data.matrix, clusters[data.rows])
    table = pd.DataFrame({"item": data.items}).join(pd.DataFrame(coordinates, data.rows, ["x", "y"], float))
    return Output({"embedding": {"chosen": table}}, {"axes": axes, "name": name})


def _tsne(matrix: Floats, clusters: Ints) -> tuple[str, Floats]:
    """Its description, and the coordinates."""
    from sklearn.manifold import TSNE  # slow to import
    from sklearn.neighbors import KNeighborsRegressor

    # A small cluster has landmarks too, or its cells would be drawn inside another.
    shuffled = pd.Series(clusters).sample(frac=1, random_state=0)
    chosen = np.union1d(shuffled.index[:LANDMARKS], shuffled.groupby(shuffled).head(LANDMARKS_OF_CLUSTER).index)
    points = np.pad(matrix, [(0, 0), (0, 1)])  # an embedding may have one dimension
    coordinates = TSNE(max_iter=500, random_state=0).fit_transform(points[chosen])
    if len(chosen) == len(points):
        return "a t-SNE", coordinates
    placed = KNeighborsRegressor(NEIGHBOURS, weights="distance").fit(points[chosen], coordinates).predict(points)
    name = (
        f"a t-SNE of {len(chosen):,} of them, with the other cells placed among their {NEIGHBOURS} nearest neighbours"
    )
    return name, placed
