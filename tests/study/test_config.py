import re

import pytest
import yaml

from clustrobust._utils.schema import load_schema
from clustrobust.algorithms.registry import MODULES, declaration
from clustrobust.errors import InputError
from clustrobust.store.layout import key
from clustrobust.study.config import load_study
from support import ROOT

COMMAND = {"command": "tool {input} {output}", "values": [1]}


def study(tmp_path, sheet="dataset\tsource\na\ta.tsv\n", **config):
    (tmp_path / "mine.v1.tsv").write_text(sheet, encoding="utf-8")
    return load_study({"datasets": str(tmp_path / "mine.v1.tsv")} | config, "study.yaml")


def test_a_sheet_alone_is_a_study(tmp_path):
    found = study(tmp_path)
    assert str(found.layout.root) == "results/mine"
    assert list(found.algorithms) == list(MODULES)
    assert found.datasets["a"].path == tmp_path / "a.tsv"


def test_names_that_settings_define_join_the_default_list(tmp_path):
    found = study(tmp_path, settings={"w2": {"method": "ward", "variant": "ward.D"}, "tool": COMMAND})
    *_, again, plugin = found.algorithms.values()
    assert (again.name, again.method_name, again.plan.options["variant"]) == ("w2", "ward", "ward.D")
    assert plugin.plan.options["command"] == ["tool", "{input}", "{output}"]


@pytest.mark.parametrize("off", [False, "false"])  # `snakemake --config` gives the second
def test_without_a_graph_the_default_list_lacks_paraclique(tmp_path, off):
    found = study(tmp_path, graph={"enabled": off})
    assert set(MODULES) - set(found.algorithms) == {"paraclique"}
    assert "paraclique" not in {variant.method_name for variant in found.variants.values()}


def test_a_reading_of_an_option_that_the_study_varies_is_left_out(tmp_path):
    found = study(tmp_path, algorithms=["ward"], settings={"ward": {"vary": "gaps", "values": ["skip", "fill"]}})
    assert list(found.variants) == ["ward-correlation", "ward-D"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"algoritms": ["ward"]}, "unknown key 'algoritms'. Did you mean 'algorithms'?"),
        ({"geo": {"cahce": "x"}}, "geo: unknown key 'cahce'"),
        ({"algorithms": ["wrad"]}, "unknown algorithm 'wrad'. Did you mean 'ward'?"),
        ({"algorithms": "ward"}, "algorithms: 'ward' is not of type 'array'"),
        ({"algorithms": ["ward", "ward"]}, "collides"),
        ({"settings": {"kmean": {"values": [2]}}}, "Did you mean 'kmeans'?"),
        ({"settings": {"ward": {"distnace": "correlation"}}}, "settings.ward: unknown key 'distnace'"),
        ({"settings": {"ward": {"distance": "cosine"}}}, "unknown value 'cosine'"),
        ({"settings": {"ward": {"values": [0]}}}, "settings.ward: values.0"),
        ({"settings": {"ward": {"method": "qt"}}}, "collides with a built-in"),
        ({"settings": {"Ward": {"method": "ward"}}}, "'Ward' collides with 'ward'"),
        ({"settings": {"hierarchical": {"method": "ward"}}}, "collides"),
        ({"settings": {"../up": COMMAND}}, "path separator"),
        ({"settings": {"x": {"estimator": "sklearn.cluster.HDBSCAN", "values": [2]}}}, "'vary' is a required"),
        ({"settings": {"x": COMMAND | {"command": "tool {input}"}}}, "no {output}"),
        ({"settings": {"x": COMMAND | {"command": "tool 'open"}}}, "quot"),
        ({"limits": {"minutes_by_algorithm": {"qtt": 1}}}, "unknown algorithm 'qtt'"),
        ({"scorecard": {"settings": {"qt": "wide"}}}, "scorecard.settings: qt"),
        ({"scorecard": {"weights": {"nois": {"w": 1}}}}, "Did you mean 'noise'?"),
        ({"graph": {"scan_from": 0.96}}, "scan_from"),
        ({"graph": {"enabled": False}, "algorithms": ["paraclique"]}, "paraclique needs the graph"),
        ({"results": "{dataset}"}, "braces"),
    ],
)
def test_a_bad_config_is_named(tmp_path, config, message):
    with pytest.raises(InputError, match=f"^study.yaml: .*{re.escape(message)}"):
        study(tmp_path, **config)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("dataset\tsource\ttreshold\na\tx\t0.8\n", "line 2: unknown key 'treshold'"),
        ("dataset\tsource\tthreshold\na\tx\t83\n", "line 2: threshold"),
        ("dataset\tsource\ttransform\na\tx\tlog\n", "Did you mean 'log2'?"),
        ("dataset\tsource\na\tx\nb\t\n", "line 3: 'source' is a required"),
        ("dataset\tsource\né\tx\nÉ\ty\n", "line 3: the name 'É' collides"),
        ("dataset\tsource\na/b\tx\n", "path separator"),
        ("dataset\tsource\n..\tx\n", "cannot be a file name"),
    ],
)
def test_a_bad_sheet_is_named(tmp_path, sheet, message):
    with pytest.raises(InputError, match=rf"mine\.v1\.tsv.*{re.escape(message)}"):
        study(tmp_path, sheet)


def test_keys_are_safe_and_distinct():
    names = ["a b", "a_b", "a.b", "a'b", "é", "è", "-rf", "x" * 100, "x" * 101]
    keys = {key(name) for name in names}
    assert len(keys) == len(names)
    assert all(re.fullmatch("[A-Za-z0-9_.-]+", found) and not found.startswith("-") for found in keys)


def test_every_shipped_config_loads_and_every_reading_differs_from_the_default(monkeypatch):
    monkeypatch.chdir(ROOT)
    for file in [*ROOT.glob("config/*.yaml"), *ROOT.glob("examples/*.yaml")]:
        found = load_study(yaml.safe_load(file.read_text()), file.name)
        defaults = {algorithm.name: algorithm.plan for algorithm in found.algorithms.values()}
        assert all(variant.plan != defaults[variant.method_name] for variant in found.variants.values())


def test_every_key_is_documented():
    def keys(schema):
        for name, part in schema.get("properties", {}).items():
            yield from [name, *keys(part)]

    options = [option for name in MODULES for option in declaration(name).options]
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "config" / "README.md").read_text()))))
    assert {*keys(load_schema("config")), *keys(load_schema("sheet")), *options} <= words


@pytest.mark.parametrize("within", [2, {"cluster": 2}])
def test_within_is_a_number_or_a_section(within):
    assert load_study({"choose": {"items": "samples", "within": within}}, "config").within == {"cluster": 2}
