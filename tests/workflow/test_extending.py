"""The examples of docs/architecture.md, added to a copy of the checkout as the page says."""

import re
import statistics

import pytest

from project import Project, copy_checkout, read_rows
from support import ROOT

pytestmark = pytest.mark.slow


def test_the_pages_algorithm_and_rule_work(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text()
    blocks = re.findall(r"`(scripts/\S+\.py|\w+\.smk)`[.:][^#]*?```\w+\n(.*?)```", page.partition("## Adding")[2], re.S)
    assert [name for name, _ in blocks] == [
        "scripts/clustrobust/algorithms/bands.py",
        "scripts/count_gaps.py",
        "data.smk",
    ]
    folder = copy_checkout(tmp_path)
    for name, code in blocks:
        with (folder / ("workflow/rules" if name.endswith(".smk") else "") / name).open("a") as stream:
            stream.write(f"\n\n{code}")
    for name, anchor, addition in [
        ("scripts/clustrobust/algorithms/registry.py", "MODULES = {", re.search('add `("bands".*?)`', page)[1]),
        ("workflow/Snakefile", "rules.write_report.output,", re.search("add `(expand.*?)`", page)[1]),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(anchor, anchor + addition, 1))
    project = Project(folder, folder, algorithms=["bands"], graph={"enabled": False})
    project.generate_datasets("one")

    project.run()

    rows = {row.pop("id"): list(row.values()) for row in read_rows(folder / "matrix0.tsv")}
    gaps = {item: str(cells.count("nan")) for item, cells in rows.items() if "nan" in cells}
    assert {row["item"]: row["gaps"] for row in read_rows(project.results / "gaps" / "one.tsv")} == gaps != {}
    means = [statistics.fmean(float(cell) for cell in cells if cell != "nan") for cells in rows.values()]
    assert project.table("runs")[0]["clusters"] == str(len({(mean - min(means)) // 0.1 for mean in means}))
    assert project.planned() == set()
