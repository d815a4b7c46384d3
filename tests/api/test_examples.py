import re

import yaml
from matplotlib import pyplot

from clustrobust.algorithms.definition import define
from clustrobust.algorithms.registry import MODULES, declaration
from clustrobust.algorithms.running import run_plan
from clustrobust.data.prepare import prepare
from clustrobust.io.memberships import save_runs, write_memberships
from clustrobust.store.dataframes import frame_of, write_frame
from clustrobust.store.layout import Layout
from support import ROOT


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / "how-to" / page).read_text(), re.DOTALL)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    # The part of `make demo` that the page opens.
    layout = Layout(tmp_path / "results" / "demo")
    data, _ = prepare(ROOT / "resources" / "demo" / "spellman.tsv.gz", transform="none")
    runs = run_plan(define("qt", {}, "").plan, data, seed=1).runs
    write_memberships(layout.memberships("spellman", "qt"), data.items, runs)
    save_runs(layout.work / "spellman" / "sweep" / "qt.npz", runs)
    write_frame(
        layout.table("robustness"), frame_of("robustness", [{"dataset": "spellman", "algorithm": "qt", "status": "ok"}])
    )

    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    pyplot.close("all")
    assert round(names["result"].robustness, 2) == 0.24
    assert len(names["steadiest"]) == 20
    assert names["clustrobust"].robustness(names["runs"], unclustered="grey").robustness == 0.5


def test_the_configs_of_the_plugins_page_are_valid():
    entries = [entry for block in blocks("plugins.md", "yaml") for entry in yaml.safe_load(block)["settings"].items()]
    assert [define(name, settings, name).run_count for name, settings in entries] == [3, 5, 5, 4, 5, 3, 3]


def test_the_plugins_page_gives_each_main_setting_and_its_default():
    page = (ROOT / "docs" / "how-to" / "plugins.md").read_text()
    for name in MODULES:
        method = declaration(name)
        assert re.search(rf"`{name}`.* \| `{method.setting}` \| `?{method.default_value}\b", page), name
