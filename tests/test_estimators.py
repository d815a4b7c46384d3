import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import clustrobust
from clustrobust.algorithms.registry import declaration
from clustrobust.estimators import CLICK, NNN, QT, SOM, WGCNA, Paraclique, expected_failed_checks
from support import planted

pytestmark = pytest.mark.filterwarnings("ignore:X has two columns", "ignore:No row is clustered")

CLASSES = [QT, WGCNA, Paraclique, NNN, CLICK, SOM]
MATRIX, TRUTH = planted(0, groups=4, size=25, samples=20, noise=0.3, missing=0.02)
SUITED = [QT(0.4), WGCNA(), Paraclique(threshold=0.7), NNN(), CLICK(), SOM("2x2-rect")]


@estimator_checks.parametrize_with_checks([made() for made in CLASSES], expected_failed_checks=expected_failed_checks)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", SUITED)
def test_what_the_excepted_check_asks_holds_with_enough_columns(estimator):
    matrix, truth = planted(0, groups=3, size=25, noise=0.3, loose=5)
    labels = clone(estimator).fit(matrix.tolist()).labels_
    matrix.flags.writeable = False
    assert np.array_equal(clone(estimator).fit_predict(matrix), labels)
    assert adjusted_rand_score(labels, truth) > 0.4
    assert labels.dtype == np.int64
    assert set(labels) - {-1} == set(range(labels.max() + 1))


@pytest.mark.parametrize("made", CLASSES)
def test_the_parameters_are_the_methods_own(made):
    method = declaration(made.__name__.lower())
    expected = {name: schema["default"] for name, schema in method.options.items()}
    expected[method.setting] = None if made is SOM else method.default_value
    shared = {"min_samples", "random_state", "threshold", "signed"}
    assert {name: value for name, value in made().get_params().items() if name not in shared} == expected


@pytest.mark.parametrize("estimator", SUITED)
def test_planted_clusters_with_missing_values_are_found_at_the_end_of_a_pipeline(estimator):
    labels = make_pipeline(StandardScaler(with_mean=False), clone(estimator)).fit_predict(pd.DataFrame(MATRIX))
    assert adjusted_rand_score(labels, TRUTH) > (0.6 if isinstance(estimator, SOM) else 0.95)


@pytest.mark.parametrize(
    ("made", "values", "options"),
    [
        (QT, [0.3, 0.6], {"distance": "absolute"}),
        (WGCNA, [2, 9], {"min_module_size": 5, "max_block_size": 100}),
        (Paraclique, [1, 2], {"threshold": 0.5, "ties": "shuffled"}),
        (NNN, [5, 9], {"clique_size": 3}),
        (CLICK, [0.2, 0.5], {"min_kernel_size": 5}),
        (SOM, ["2x3-hex", "3x3-rect"], {}),
    ],
)
def test_alone_and_as_a_plug_in_it_gives_the_built_ins_clusters(made, values, options):
    matrix, _ = planted(1, size=25, samples=15, noise=1, missing=0.05)
    matrix[3] = 1
    name = made.__name__.lower()
    expected = clustrobust.sweep(matrix, name, values, **options).labels
    assert (expected.max() > 0).all()
    assert np.array_equal(np.transpose([made(value, **options).fit_predict(matrix) for value in values]), expected)
    plugged = clustrobust.sweep(matrix, made(**options), values, vary=declaration(name).setting, gaps="keep")
    assert plugged.labels.equals(expected)


def test_random_state_is_the_workflows_seed():
    matrix, _ = planted(0, groups=6, size=4, noise=0.05)
    found = [Paraclique(threshold=0.9, random_state=seed).fit_predict(matrix).tolist() for seed in range(4)]
    swept = clustrobust.sweep(matrix, "paraclique", range(4), vary="seed", threshold=0.9)
    assert found == swept.labels.T.to_numpy().tolist()
    assert len(set(map(tuple, found))) > 1


def test_clusters_shows_an_item_in_two():
    matrix, _ = planted(0, groups=6, size=20, samples=15, noise=1.0, loose=20)
    model = NNN(5, clique_size=3).fit(matrix)
    cells = clustrobust.sweep(matrix, "nnn", [5], clique_size=3).memberships.iloc[:, 0].astype(str).str.split("|")
    assert cells.map(len).max() > 1
    for number, rows in enumerate(model.clusters_):
        assert rows.tolist() == [row for row, cell in enumerate(cells) if str(number) in cell]


def test_too_little_data_gives_no_clusters_and_a_warning():
    with pytest.warns(UserWarning, match="No row is clustered. CLICK needs at least 15"):
        model = CLICK().fit(MATRIX[:10])
    assert (model.labels_.tolist(), model.clusters_) == ([-1] * 10, [])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [(QT(3), "QT: .*diameter.*maximum of 2"), (NNN(reading="x"), "Choose from"), (SOM("20x20-hex"), "more units")],
)
def test_a_bad_parameter_is_refused_at_fit(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(MATRIX)
