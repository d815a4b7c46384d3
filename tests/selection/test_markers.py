import numpy as np
import pytest
from scipy.sparse import csr_array

from clustrobust.selection.markers import Genes, find_markers


@pytest.mark.parametrize("convert", [np.asarray, csr_array])
def test_effects_are_cohens_d_whatever_the_blocks(convert):
    rng = np.random.default_rng(0)
    values, labels = np.log1p(rng.poisson(1, (90, 12))), rng.integers(-1, 3, 90)
    genes = Genes(list(map(str, range(12))), [""] * 12, [convert(values[:31]), convert(values[31:])])
    found = find_markers(genes, {"chosen": labels, "one cluster": 0 * labels})
    assert list(found) == ["chosen"]
    for cluster, table in found["chosen"].markers.groupby("cluster"):
        inside, outside = values[labels == cluster - 1], values[(labels != cluster - 1) & (labels >= 0)]
        effects = (inside.mean(0) - outside.mean(0)) / np.sqrt((inside.var(0) + outside.var(0)) / 2)
        order = np.argsort(-effects)[: np.sum(effects > 0)]
        assert table["gene"].tolist() == list(map(str, order))
        assert table["effect"].tolist() == pytest.approx(effects[order])
        if convert is csr_array:
            assert table["share_outside"].tolist() == pytest.approx((outside > 0).mean(0)[order])
    expression = found["chosen"].expression
    assert len(expression) == 3 * len(found["chosen"].markers.groupby("cluster").head(5))
    for row in expression.to_dict("records"):
        own = values[labels == row["cluster"] - 1, int(row["gene"])]
        assert (row["mean"], row.get("share", np.mean(own > 0))) == pytest.approx((own.mean(), np.mean(own > 0)))
