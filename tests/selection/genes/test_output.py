import numpy as np
import pandas as pd
import pytest

from clustrobust.data.expression import Expression
from clustrobust.runs import Run
from clustrobust.selection.genes import output
from support import planted


def edges_of(matrix, modules, ids=None):
    ids = ids or [f"g{row}" for row in range(len(matrix))]
    data = Expression(["gone", *ids], [""] * (len(ids) + 1), [], np.arange(len(ids)) + 1, matrix, 3)
    return output.edge_table(Run.from_clusters("", len(ids), modules), data), pd.DataFrame(matrix, ids).T.corr()


def test_each_gene_is_linked_once_to_its_ten_closest_in_its_module_whatever_their_sign(monkeypatch):
    monkeypatch.setattr(output, "BLOCK", 7)
    matrix = planted(0, groups=2, size=25)[0] * np.where(np.arange(50) % 4, 1, -1)[:, None]
    modules = [range(25), range(25, 31)]
    edges, correlations = edges_of(matrix, modules)
    expected = set()
    for number, genes in enumerate(modules, 1):
        for gene, own in correlations.iloc[genes, genes].abs().items():
            expected |= {(frozenset([gene, other]), number) for other in own.drop(gene).nlargest(10).index}
    found = [(frozenset([row.source, row.target]), row.cluster) for row in edges.itertuples()]
    assert (set(found), len(found)) == (expected, len(expected))
    assert list(edges) == ["source", "target", "weight", "cluster"] and edges["weight"].min() < -0.5


def test_a_weight_is_the_correlation_over_the_samples_that_both_genes_have():
    edges, correlations = edges_of(planted(0, groups=1, size=12, missing=0.1)[0], [range(12)])
    assert edges["weight"].tolist() == pytest.approx(
        [correlations[row.source][row.target] for row in edges.itertuples()]
    )


def test_two_probes_with_one_id_are_two_nodes():
    edges, _ = edges_of(planted(0, groups=1, size=5)[0], [range(5)], list("aabcd"))
    assert len(edges) == 10 and {*edges["source"], *edges["target"]} == {"a (row 2)", "a (row 3)", *"bcd"}
