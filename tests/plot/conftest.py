import pandas as pd
import pytest
from matplotlib.figure import Figure

from clustrobust.report.figures import paper, scorecard
from clustrobust.store.dataframes import read_frame
from report.figures.made_up import LINKAGES, make_results
from support import planted

OUTCOMES = {("a", "qt"): 0.2, ("b", "qt"): 0.4, ("new", "qt"): 0.9, ("a", "nnn"): "timeout", ("b", "nnn"): "single"}


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """A made-up study's tables by name, and its figures' tables as "figure3.tsv" and so on."""
    root = tmp_path_factory.mktemp("results")
    make_results(root, ["a", "b", "new"], [*LINKAGES, "qt", "nnn"], outcomes=OUTCOMES, in_paper="ab")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda figure, path, **_: path.touch())
        for render in (paper.render, paper.render_sensitivity, scorecard.render):
            render(root)
    tables = {path.stem: read_frame(path) for path in root.glob("tables/*.tsv")}
    tables["one sweep"] = tables["agreement"].query("dataset == 'a' and algorithm == 'qt'")
    tables["candidates"] = pd.DataFrame(
        {"algorithm": ["_a", "_a", "$\\b$"], "clusters": [0, 4, 9], "score": [0, 0.3, 0.2], "level": ["", "chosen", ""]}
    )
    tables["one module"] = pd.DataFrame(planted(0, groups=1, missing=0.02)[0]).rename(columns="$\\s{}$".format)
    tables["sample candidates"] = tables["candidates"].assign(run=["k=2", "k=3", "width=1"], p=[0.01, 0.5, 0.02])
    tables["sample candidates"] = tables["sample candidates"].assign(
        silhouette=[None, 0.2, 0.1], stability=[None, 1, 0.5]
    )
    tables["survival"] = pd.DataFrame(
        {
            "cluster": [1, 1, 2],
            "time": [1, 4, 2],
            "at_risk": [2, 1, 1],
            "censored": [0, 1, 0],
            "survival": [0.5, 0.5, 0],
        }
    )
    tables["consensus"] = tables["one module"].corr().abs()
    tables["eigengenes"] = tables["one module"][:4].fillna(0).T.add_prefix("cluster_")
    tables["conditions"] = tables["eigengenes"].assign(condition=["$\\b$", "_a", ""] * 10)
    tables["traits"] = pd.DataFrame(
        {"cluster": [1, 1, 2], "trait": ["$\\a$", "b", "b"], "test": ["anova", "correlation", "curve"]}
    ).assign(effect=[0.9, -0.4, 0.7], q=[0.01, 0.2, 0.001], highest=["$\\c$", "", ""])
    tables["embedding"] = pd.DataFrame({"x": [0, 1, 2, None], "y": [0, 3, 1, None], "cluster": [1, 2, -1, -1]})
    tables["marker_expression"] = pd.DataFrame(
        {"marker_of": [1, 1, 2, 2], "gene": ["$\\a$", "$\\a$", "b", "b"], "cluster": [1, 2, 1, 2], "mean": [3, 1, 0, 2]}
    ).assign(share=[1, 0.5, 0, 0.8])
    tables["tree"] = pd.DataFrame(
        {"run": ["$\\a$", "b", "b"], "cluster": [1, 1, 2], "size": [9, 5, 4], "stability": [None, 0.9, 0.4]}
    ).assign(parent=[None, 1, 1], level=["", "chosen", "chosen"])
    return tables | {path.name: read_frame(path) for path in root.glob("figures/*.tsv")}


@pytest.fixture
def ax():
    return Figure().subplots()
