"""The study's GDS2267, from its series matrix."""

import pytest

from clustrobust.data.prepare import prepare
from clustrobust.graph.cliques import CliqueSolver
from clustrobust.graph.edges import build_graph
from clustrobust.graph.spectral import pick, scan
from support import shared_file


@pytest.fixture(scope="module")
def matrix():
    return prepare(shared_file("GSE3431_series_matrix.txt.gz"))[0].matrix


def test_the_scan_picks_the_published_threshold(matrix):
    rows = list(scan(matrix, 3, [t / 100 for t in range(80, 96)]))
    assert pick(rows) == 0.83
    assert (rows[3].vertices, rows[3].edges, rows[3].largest) == (4676, 302105, 4460)
    assert [row.count for row in rows] == [2, 2, 3, 6, 4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 6, 4]
    assert [rows[i].lambda2 for i in (0, 3, 7, 15)] == pytest.approx([0.06741, 0.06020, 0.00232, 0.01313], abs=5e-6)


@pytest.mark.parametrize(("threshold", "count", "size"), [(0.80, 312, 168), (0.83, 4112, 137)])
def test_maximum_cliques(matrix, threshold, count, size):
    batches = list(CliqueSolver(build_graph(matrix, 3, threshold)).maximum_cliques())
    assert (sum(len(batch.varying) for batch in batches), {len(batch.rows(0)) for batch in batches}) == (count, {size})
