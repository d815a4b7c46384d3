import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from clustrobust.algorithms.definition import define
from clustrobust.algorithms.plan import Plan
from clustrobust.errors import InputError

KMEANS = {"estimator": "sklearn.cluster.KMeans"}


def test_by_default_the_main_setting_takes_the_papers_values():
    ward = define("ward", {}, "here")
    assert (ward.plan.values, ward.plan.varied, ward.plan.scalable) == (list(range(200, 301, 10)), ["k"], True)
    assert (ward.run_count, ward.ordered, ward.nested, ward.label) == (11, True, True, "Ward")


def test_while_an_option_varies_the_main_setting_is_fixed_or_has_its_default():
    settings = {"vary": "deep_split", "values": [0, 4]}
    usual, fixed = (define("wgcna", settings | more, "here").plan for more in ({}, {"power": 9}))
    assert (usual.values, fixed.values, fixed.others) == ([6], [9], {"deep_split": [0, 4]})
    assert "deep_split" not in fixed.options


def test_a_plan_survives_json():
    plan = define("mine", {"method": "kmeans", "values": {"seed": [1, 2], "k": [3.0, 4]}}, "here").plan
    assert Plan(**json.loads(json.dumps(asdict(plan)))) == plan
    assert repr(plan.values) == "[3, 4]"


@pytest.mark.parametrize(
    ("settings", "ordered"),
    [
        ({"method": "wgcna", "vary": "deep_split", "values": [0, 1, 2]}, True),
        ({"method": "wgcna", "vary": "deep_split", "values": [1, 0, 2]}, True),
        ({"method": "ward", "vary": "distance", "values": ["euclidean", "correlation"]}, False),
        ({"method": "ward", "values": {"k": [2, 3], "gaps": ["skip", "fill"]}}, False),
        ({"method": "kmeans", "vary": "seed", "values": [1, 2, 3]}, False),
        (KMEANS | {"vary": "n_clusters", "values": [9, 8, 7]}, True),
        (KMEANS | {"vary": "step__random_state", "values": [1, 2, 3]}, False),
    ],
)
def test_only_runs_along_one_scale_are_ordered(settings, ordered):
    algorithm = define("mine", settings, "here")
    assert (algorithm.ordered, algorithm.nested) == (ordered, False)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("wart", {}, "Did you mean 'ward'"),
        ("ward", {"method": "qt"}, "collides"),
        ("ward", KMEANS, "collides"),
        ("wgcna", {"vary": "deepsplit", "values": [1]}, "Did you mean 'deep_split'"),
        ("wgcna", {"vary": "deep_split"}, "'values' is a required"),
        ("wgcna", {"vary": "deep_split", "values": [5]}, "maximum of 4"),
        ("wgcna", {"vary": "deep_split", "values": [1], "deep_split": 2}, "cannot be fixed too"),
        ("wgcna", {"power": 6}, "cannot be fixed too"),
        ("wgcna", {"values": {"powers": [1]}}, "Did you mean 'power'"),
        ("wgcna", {"values": {"power": [1]}, "vary": "power"}, "takes no `vary`"),
        ("wgcna", {"values": {"power": 1}}, "not of type 'array'"),
        ("wgcna", {"values": [2, 2]}, "non-unique"),
        ("kmeans", {"values": {"k": list(range(1, 41)), "seed": list(range(40))}}, "1,600 runs"),
        ("mine", KMEANS | {"values": [2]}, "'vary' is a required"),
        ("mine", KMEANS | {"vary": "n_clusters"}, "'values' is a required"),
        ("mine", KMEANS | {"vary": "k", "values": [2], "command": "a"}, "not both"),
        ("mine", {"command": "a {input}", "values": [2]}, "no {output}"),
    ],
)
def test_bad_settings_are_refused_with_their_place(name, settings, message):
    with pytest.raises(InputError, match=f"^here: .*{message}"):
        define(name, settings, "here")


def test_defining_needs_no_numpy_and_running_no_pandas():
    program = (
        "import sys; from clustrobust.algorithms.definition import MODULES, define\n"
        "[define(name, {}, '') for name in MODULES]; print('numpy' in sys.modules)\n"
        "import clustrobust.algorithms.running, clustrobust.io.memberships\n"
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "False"]
