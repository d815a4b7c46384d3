import gzip

import openpyxl
import pytest

from clustrobust.errors import InputError
from clustrobust.io.labels.read import read_memberships
from clustrobust.io.memberships import write_memberships
from clustrobust.runs import Run
from support import cluster_sets
from validation.metric import random_runs

CLUSTERS = [{frozenset({0, 1}), frozenset({2, 3})}, {frozenset({0, 1, 2})}]
BODY = "A,1,1\nB,1,1\nC,2,1\nD,2,\n"
WORDS = "A,red,blue\nB,red,blue\nC,blue,blue\nD,blue,NA\n"


def read(tmp_path, text, unclustered=()):
    path = tmp_path / "runs.txt"
    path.write_text(text)
    return read_memberships(path, unclustered)


def test_the_written_form(tmp_path):
    runs = [Run.from_clusters("k=2", 3, [[0, 1], [1]]), Run.from_clusters("k=0", 3, [])]
    write_memberships(tmp_path / "m.tsv.gz", ["=a", "007", "NA"], runs)
    text = gzip.decompress((tmp_path / "m.tsv.gz").read_bytes()).decode()
    assert text == "item\tk=2\tk=0\n=a\t1\t\n007\t1|2\t\nNA\t\t\n"


def test_what_is_written_is_read_back(tmp_path):
    awkward = ["NA", "007", "1e5", "twin", "twin", "#5", 'say "x"', "a,b;c", "item", "é", "k=2", "-1"]
    for seed in range(100):
        runs = random_runs(seed, 30)
        items = [awkward[(seed + row) % len(awkward)] for row in range(runs[0].item_count)]
        write_memberships(tmp_path / "m.tsv.gz", items, runs)
        found_items, found = read_memberships(tmp_path / "m.tsv.gz")
        assert found_items == items
        assert [(run.name, run.items.tolist(), run.clusters.tolist()) for run in found] == [
            (run.name, run.items.tolist(), run.clusters.tolist()) for run in runs
        ]


@pytest.mark.parametrize(
    "text",
    [
        "item,k=2,k=3\n" + BODY,
        "whatever,first,second\n" + BODY,
        "V1,V2,V3\n" + BODY,
        ",0,1\nA,1.0,0.0\nB,1.0,0.0\nC,2.0,0.0\nD,2.0,-1.0\n",
        '"2" "3"\n"A" 1 1\n"B" 1 1\n"C" 2 1\n"D" 2 NA\n',
        "k2,k3\n" + BODY,
        "k2,k3,\n" + BODY,
        "gene;a;b\nA;1,0;1\nB;1,0;1\nC;2,0;1\nD;2,0;#N/A\n",
        "gene,a,b\n" + WORDS,
        "My clusters\n\nwhatever,a,b\n" + BODY,
        "My clusters,,\nwhatever,a,b\n" + WORDS,
        "Made on,Monday\nBy,me\nitem,a,b\n" + BODY,
        "Name:,clusters\nitem,a,b\n" + BODY,
        "# runs, as saved, today\nwhatever,a,b\n" + BODY,
        "item,Gene symbol,a,,b\nA,p53,1,,1\nB,myc,1,,1\n,,,,\nC,myc,2,,1\nD,,2\n",
        ",item,a,b\n0,A,1,1\n1,B,1,1\n2,C,2,1\n3,D,2,\n",
        "run1,run2,gene\n1,1,A\n1,1,B\n2,1,C\n2,,D\n",
        "whatever,a,b\n" + BODY.replace("\n", ",\n"),
    ],
)
def test_tables_as_other_tools_save_them(tmp_path, text):
    items, runs = read(tmp_path, text)
    assert items == list("ABCD")
    assert [cluster_sets(run) for run in runs] == CLUSTERS


@pytest.mark.parametrize("header", ["k=2,k=3", "run1,run2", "kmeans,ward"])
def test_a_table_without_ids(tmp_path, header):
    items, runs = read(tmp_path, header + "\n1,1\n1,1\n2,1\n2,\n")
    assert items == ["line 2", "line 3", "line 4", "line 5"]
    assert [cluster_sets(run) for run in runs] == CLUSTERS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Title"], [], ["gene", 2, 3], ["A", 1, 1], ["B", 1, 1], ["C", 2, 1], ["D", 2, None]]:
        book.active.append(row)
    book.save(tmp_path / "runs.xlsx")
    assert [cluster_sets(run) for run in read_memberships(tmp_path / "runs.xlsx")[1]] == CLUSTERS


@pytest.mark.parametrize("header", ["item,k=1,k=2", "k=1,k=2", "gene,one,two"])
def test_an_empty_run_counts(tmp_path, header):
    items, runs = read(tmp_path, header + "\nA,1,\nB,1,\n")
    assert (items, [len(run.items) for run in runs]) == (["A", "B"], [2, 0])


def test_one_run_from_r(tmp_path):
    items, runs = read(tmp_path, '"x"\n"A" "grey"\n"B" "red"\n"C" "red"\n', ["grey"])
    assert (items, [cluster_sets(run) for run in runs]) == (list("ABC"), [{frozenset({1, 2})}])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY, "line 1 looks like data"),
        (WORDS, "line 1 looks like data"),
        ("Z,,\n" + BODY, "line 2 looks like data"),
        ("1,1\n1,1\n2,1\n2,2\n", "line 1 looks like data"),
        (",1\n1,1\n1,1\n2,2\n", "either ids or cluster labels"),
        ("run1,run2\n1,1\n2,1\n3,2\n", "either ids or cluster labels"),
        ("k=1,k=2\n1,1\n,\n1,2\n", "empty rows and no ids"),
        ("item,k=2,k=3\n", "no rows of labels"),
        ("item\nA\nB\n", "no column of cluster labels"),
        ("item,a,b\n" + BODY + "E,1,1,5\n", "line 6 has '5' in a column without a name"),
        ("item,a,b\n" + BODY + "item,a,b\n" + BODY, "line 6 repeats the header"),
        ("item,a,b\nunit,x,y\n" + BODY, "lines 1 and 2 both look like headers"),
        ("item a b\nA 1 1\nB 1\nC 2 2\n", "line 3 has 2 cells"),
        (",A,B,C\nk=2,1,1,2\nk=3,1,2,3\n", "Transpose"),
        ("item,run,cluster\nA,1,1\nB,1,1\nA,2,1\nB,2,2\n", "Pivot"),
        ("item,s1,s2\nA,0.31,1.2\nB,2.5,0.7\n", "measurements"),
        (
            "item,function,a\n" + "".join(f"g{row},does {row},1\n" for row in range(30)),
            "not look like runs: 'function'",
        ),
        ("item" + ",a" * 1001 + "\nA" + ",1" * 1001, "limit is 1,000 runs"),
    ],
    ids=lambda value: value[:30],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"runs\.txt: .*{message}"):
        read(tmp_path, text)


def test_odd_ids_are_not_taken_for_a_header_or_for_runs(tmp_path):
    assert read(tmp_path, "whatever,a,b\nA,1,1\ngene,1,2\nB,2,2\n")[0] == ["A", "gene", "B"]
    assert read(tmp_path, "item,k=2\nID=a,1\nID=b,1\n")[0] == ["ID=a", "ID=b"]
