"""The examples of docs/architecture.md, added to a copy of the checkout as the page says."""

import re
import statistics
import textwrap

import pandas as pd
import pytest

from project import Project, copy_checkout, read_rows
from support import ROOT

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs" / "architecture.md").read_text()


def examples(title):
    section = PAGE.partition(f"## Adding {title}\n")[2].partition("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.S)


def insert(file, code, *, above):
    text = file.read_text()
    indent = re.search(rf"^( *){re.escape(above)}", text, re.M)[1]
    file.write_text(text.replace(indent + above, textwrap.indent(code, indent) + "\n" + indent + above, 1))


def follow_the_page(folder):
    library = folder / "scripts" / "clustrobust"
    (algorithm,) = examples("an algorithm")
    (library / "algorithms" / "bands.py").write_text(algorithm)
    insert(library / "algorithms" / "registry.py", re.search('add `("bands".*?)`', PAGE)[1], above='"average":')

    reader, call = examples("a file format")
    (library / "io" / "pandas_json.py").write_text(reader)
    insert(library / "io" / "read.py", "from clustrobust.io.pandas_json import read_pandas_json", above="def ")
    insert(library / "io" / "read.py", call, above="if is_geo(content):")

    columns, rows = examples("a table")
    insert(library / "store" / "columns.py", columns, above='"graphs":')
    insert(library / "tables" / "gather.py", rows, above="return {name: frame_of(name, rows)")

    script, rule = examples("a rule")
    (folder / "scripts" / "count_missing.py").write_text(script)
    insert(folder / "workflow" / "rules" / "data.smk", rule, above="rule prepare:")
    insert(folder / "workflow" / "Snakefile", re.search("add `(expand.*?)`", PAGE)[1] + ",", above="rules.draw_figures")


def test_the_pages_algorithm_format_table_and_rule_work(tmp_path):
    folder = copy_checkout(tmp_path)
    follow_the_page(folder)
    project = Project(folder, folder, algorithms=["bands", "ward"], graph={"enabled": False})
    project.generate_datasets("one")
    frame = pd.read_table(folder / "matrix0.tsv", index_col=0)
    frame.to_json(folder / "matrix0.tsv", orient="split")  # a format is known by its content

    project.run()

    missing = {gene: str(count) for gene, count in frame.isna().sum(axis=1).items() if count}
    assert {row["gene"]: row["missing"] for row in read_rows(project.results / "missing" / "one.tsv")} == missing != {}
    means = [statistics.fmean(values.dropna()) for _, values in frame.iterrows()]
    assert project.table("runs")[0]["clusters"] == str(len({(mean - min(means)) // 0.1 for mean in means}))
    best = max(project.table("robustness"), key=lambda row: float(row["robustness"]))
    assert project.table("best_algorithm") == [{name: best[name] for name in ("dataset", "algorithm", "robustness")}]
    assert project.planned() == set()
