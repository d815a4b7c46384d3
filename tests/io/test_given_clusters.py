import pytest

from clustrobust.errors import InputError
from clustrobust.io.given_clusters import clusters_of_genes, clusters_of_items

NAMES = [f"n{number}" for number in range(6)]
EXPECTED = ["1", "1", "2", "2", "2", ""]


def saved(tmp_path, header, row):
    lines = [
        row.format(name=name, at=at + 1, cluster=cluster or "NA", side="ab"[at % 2])
        for at, (name, cluster) in enumerate(zip(NAMES, EXPECTED, strict=True))
    ]
    (tmp_path / "clusters.csv").write_text("\n".join([*filter(None, [header]), *reversed(lines)]) + "\n")
    return str(tmp_path / "clusters.csv")


def of_samples(file):
    return clusters_of_items(file, NAMES, {}, [])


def of_genes(file):
    return clusters_of_genes(file, NAMES, [""] * 6)


@pytest.mark.parametrize("read", [of_samples, of_genes])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ('"","x"', '"{name}",{cluster}'),
        ('"","name","k"', '"{name}","{name}",{cluster}'),
        ('"","name","k"', '"{at}","{name}",{cluster}'),
        ("name,side,Cluster", "{name},{side},{cluster}"),
        ("name,orig.ident,kME,RNA_snn_res.0.5", "{name},pbmc,0.{at}1,{cluster}"),
        ("", "{name},{cluster}"),
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, read, header, row):
    assert read(saved(tmp_path, header, row)).labels == EXPECTED


@pytest.mark.parametrize("read", [of_samples, of_genes])
def test_no_column_is_guessed(tmp_path, read):
    with pytest.raises(InputError, match=r"not clear which column.*'histological_subtype', 'PAM50'"):
        read(saved(tmp_path, "name,PAM50,histological_subtype", "{name},{cluster},{side}"))


@pytest.mark.parametrize("read", [of_samples, of_genes])
def test_no_other_column_stands_in_for_an_empty_one(tmp_path, read):
    with pytest.raises(InputError, match="'cluster' has no cluster for any"):
        read(saved(tmp_path, "name,cluster,sex", "{name},,{side}"))


def test_of_wgcnas_numbers_and_colours_the_colours_are_taken(tmp_path):
    rows = zip(NAMES, "112200", ["blue", "blue", "red", "red", "grey", "grey"], strict=True)
    (tmp_path / "a.csv").write_text("gene,moduleLabel,moduleColor\n" + "\n".join(map(",".join, rows)))
    assert of_genes(str(tmp_path / "a.csv")).labels == ["blue", "blue", "red", "red", "", ""]


def test_a_gene_in_two_modules_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("gene,module\nn0,a\nn1,a\nn2,b\nn3,b\nn0,b\n")
    with pytest.raises(InputError, match="puts 'n0' in two modules"):
        of_genes(str(tmp_path / "a.csv"))
