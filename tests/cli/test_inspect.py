import json

import openpyxl
import pytest
from click.testing import CliRunner

import clustrobust
from clustrobust.cli.main import main
from clustrobust.cli.request import read_request
from clustrobust.store.layout import Layout
from clustrobust.study.datasets import read_sheet
from geo_server import geo_server, platform_file, series_file
from support import CASES, planted

GENE = "\N{CJK UNIFIED IDEOGRAPH-907A}\N{CJK UNIFIED IDEOGRAPH-4F1D}"
ROWS = [
    ["number", "name", "a|1", "b", "c", "blank"],
    ["n1", GENE, -1.5, 2.5, "low", 1.5],
    ["n2", "ERCC-1", 1.5, 0.5, 3.5, 1.5],
    *([f"n{at}", f"g{at}", at / 7, -at / 3, at / 11, 1.5] for at in range(3, 8)),
]
OPTIONS = {"samples": ["a|1", "?"], "drop_rows": ["ERCC-*"], "id_column": "name", "missing": ["low"]}


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_the_summary_says_how_the_file_is_read_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [" ".join(line.split()) for line in inspect(CASES / "htseq_merged.tsv").stdout.splitlines()]
    assert lines[0].endswith("htseq_merged.tsv: 120 genes x 8 samples")
    starts = ["First ids 'ENSG00000000001'", "Samples 'S1'", "Left out rows as totals: '__no_feature'"]
    starts += ["Transform logcpm (non-negative whole", "Usable 113 genes; 7 are under 1 count per million"]
    starts += ["Missing 0 values", "Warning: Rows"]
    assert [start for start in starts if not any(line.startswith(start) for line in lines)] == []
    assert not any(tmp_path.iterdir())


def test_resources_are_estimated_for_each_algorithm_and_an_exceeded_limit_is_named(tmp_path):
    estimates = json.loads(inspect(CASES / "htseq_merged.tsv", "--json").stdout)["needs"]
    assert len(estimates) == 12
    assert all(estimate["memory_mb"] > 0 and estimate["seconds"] is not None for estimate in estimates)
    (tmp_path / "small.yaml").write_text("limits: {items: 100}\ngraph: {enabled: false}")
    limited = inspect(CASES / "htseq_merged.tsv", "--json", "--algorithms", "ward", "--config", tmp_path / "small.yaml")
    [estimate] = json.loads(limited.stdout)["needs"]
    assert (estimate["algorithm"], estimate["seconds"]) == ("ward", None)
    assert "limits.items" in estimate["note"]


@pytest.mark.parametrize("container", [{"encoding": "shift_jis", "decimal": "point"}, {"worksheet": "Second"}])
def test_each_option_is_a_flag_a_column_of_the_sheet_and_an_argument_of_read(tmp_path, container):
    file, options = tmp_path / "table", OPTIONS | container
    if "encoding" in container:
        file.write_text("\n".join("\t".join(map(str, row)) for row in ROWS), encoding="shift_jis")
    else:
        book = openpyxl.Workbook()
        for sheet, rows in ((book.active, ROWS[:3]), (book.create_sheet("Second"), ROWS)):
            for row in rows:
                sheet.append(row)
        book.save(file)
    listed = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    flags = [f"--{name.replace('_', '-')}={value}" for name, values in listed.items() for value in values]
    found = json.loads(inspect(file, "--json", *flags).stdout)
    assert (found["first_ids"][:2], found["sample_names"], found["items"]) == ([GENE, "g3"], ["a|1", "b", "c"], 6)
    assert (found["too_sparse"], found["warnings"]) == (1, [])
    assert clustrobust.read(file, **options).attrs["preparation"] | {"needs": found["needs"]} == found

    given = {name: tuple(value) if isinstance(value, list) else value for name, value in options.items()}
    request = read_request(Layout(tmp_path / "out"), [str(file)], None, None, **given)
    request.save()
    [(_, row)] = read_sheet(request.files.sheet)
    assert row.keys() >= options.keys()


def test_a_series_and_its_platform_are_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    files = {"GSE5": series_file("GSE5", planted(0)[0]), "GPL90": platform_file("GPL90", {"p0_at": "TFC3"})}
    with geo_server(files) as geo:
        config = {"geo": {"base_url": geo.base_url, "cache": str(tmp_path / "cache")}}
        (tmp_path / "geo.yaml").write_text(json.dumps(config))
        result = inspect("gse5", "--symbols", "GPL90", "--config", tmp_path / "geo.yaml", "--json")
    assert [json.loads(result.stdout)[key] for key in ("items", "with_symbol")] == [200, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--samples", "s*"], "--samples 's*' matches none of the columns of numbers: 'S1'"),
        (["--samples", "!*"], "--samples leaves none"),
        (["--drop-rows", "*"], "--drop-rows leaves none"),
        (["--id-column", "nope"], "Give --id-column one of"),
        (["--worksheet", "one"], "Leave out --worksheet"),
        (["--encoding", "klingon"], "Give one such as utf-8"),
        (["--encoding", "utf-32"], "the text is not valid utf-32"),
        (["--symbols", "absent.tsv"], "neither a file nor a GEO platform"),
    ],
)
def test_an_option_that_does_not_fit_the_file_is_refused(options, message):
    result = inspect(CASES / "salmon_counts.tsv", *options)
    assert result.exit_code == 1
    assert message in result.stderr
