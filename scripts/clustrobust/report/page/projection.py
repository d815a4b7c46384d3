"""Projects samples and cells to two dimensions, for drawing only. Each function returns a name and coordinates."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsRegressor

from clustrobust._utils.arrays import Floats
from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import Annotations

LANDMARKS = 1500  # cells on which the t-SNE is computed
LANDMARKS_OF_CLUSTER = 15
NEIGHBOURS = 5


def of_samples(data: Expression) -> tuple[str, Floats]:
    return "the first two principal components", PCA(2, random_state=0).fit_transform(data.matrix)


def of_cells(data: Expression, annotations: Annotations, clusters: pd.Series) -> tuple[str, Floats]:
    """The file's own UMAP or t-SNE, or else a new t-SNE. On two principal components, cell types would overlap."""
    if annotations.picture:
        return f"the file's own {annotations.picture_name}", np.array(annotations.picture)[data.rows]
    # A small cluster has landmarks too, or its cells would be drawn inside another.
    shuffled = clusters.iloc[data.rows].reset_index(drop=True).sample(frac=1, random_state=0)
    chosen = np.union1d(shuffled.index[:LANDMARKS], shuffled.groupby(shuffled).head(LANDMARKS_OF_CLUSTER).index)
    points = np.pad(data.matrix, [(0, 0), (0, 1)])  # an embedding may have one dimension
    coordinates = TSNE(max_iter=500, random_state=0).fit_transform(points[chosen])
    if len(chosen) == len(points):
        return "a t-SNE", coordinates
    placed = KNeighborsRegressor(NEIGHBOURS, weights="distance").fit(points[chosen], coordinates).predict(points)
    name = (
        f"a t-SNE of {len(chosen):,} of them, with the other cells placed among their {NEIGHBOURS} nearest neighbours"
    )
    return name, placed
