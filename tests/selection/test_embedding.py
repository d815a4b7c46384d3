import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import Annotations
from clustrobust.report.page import projection

TYPES = np.repeat(np.arange(4), [600, 300, 200, 12])
POINTS = np.random.default_rng(0).normal(size=(len(TYPES), 8)) + 12 * np.eye(4, 8)[TYPES]
CELLS = Expression([""] * (len(TYPES) + 1), [], [], np.arange(len(TYPES)) + 1, POINTS, 3)  # the first is filtered out
CLUSTERS = pd.Series([np.nan, *TYPES])


def test_types_lie_apart_even_if_rare_and_the_view_says_that_it_was_made_of_few(monkeypatch):
    monkeypatch.setattr(projection, "LANDMARKS", 80)
    name, coordinates = projection.of_cells(CELLS, Annotations(), CLUSTERS)
    assert KNeighborsClassifier().fit(coordinates, TYPES).score(coordinates, TYPES) == 1
    assert "of them, with the other cells placed" in name


def test_the_files_own_picture_comes_first():
    annotations = Annotations(picture_name="X_umap", picture=[[row, 0] for row in range(len(CLUSTERS))])
    name, coordinates = projection.of_cells(CELLS, annotations, CLUSTERS)
    assert (name, coordinates[:2].tolist()) == ("the file's own X_umap", [[1, 0], [2, 0]])
