import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import Annotations
from clustrobust.selection import embedding
from clustrobust.selection.points import Points

TYPES = np.repeat(np.arange(4), [600, 300, 200, 12])
POINTS = np.random.default_rng(0).normal(size=(len(TYPES), 8)) + 12 * np.eye(4, 8)[TYPES]
CELLS = Expression([""] * (len(TYPES) + 1), [], [], np.arange(len(TYPES)) + 1, POINTS, 3)  # the first is filtered out
CLUSTERS = np.array([-1, *TYPES])


def embedded(annotations):
    output = embedding.embedding_output(Points("cells", CELLS, ""), annotations, CLUSTERS)
    return output.metadata["name"], output.tables["embedding"]["chosen"][["x", "y"]].to_numpy()


def test_types_lie_apart_even_if_rare_and_the_view_says_that_it_was_made_of_few(monkeypatch):
    monkeypatch.setattr(embedding, "LANDMARKS", 80)
    name, (filtered_out, *coordinates) = embedded(Annotations())
    assert KNeighborsClassifier().fit(coordinates, TYPES).score(coordinates, TYPES) == 1
    assert "of them, with the other cells placed" in name and np.isnan(filtered_out).all()


def test_the_files_own_picture_comes_first():
    name, coordinates = embedded(Annotations(picture_name="X_umap", picture=[[row, 0] for row in range(len(CLUSTERS))]))
    assert (name, coordinates[1:3].tolist()) == ("the file's own X_umap", [[1, 0], [2, 0]])
