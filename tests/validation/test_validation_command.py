import pytest
from click.testing import CliRunner

from validation import console, som
from validation.__main__ import main
from validation.harness import Check


def test_a_missing_r_package_is_named_with_its_source(monkeypatch):
    monkeypatch.setattr(console, "rscript_with", lambda package: None)
    result = CliRunner().invoke(main, ["--only", "som"])
    assert result.exit_code == 1
    assert "r-som" in result.output
    assert "CLUSTROBUST_RSCRIPT" in result.output


@pytest.mark.parametrize(
    ("passed", "verdict", "code"), [(True, "holds", 0), (None, "reported", 0), (False, "FAILS", 1)]
)
def test_only_a_failed_check_fails_the_command(monkeypatch, passed, verdict, code):
    monkeypatch.setattr(som, "R_PACKAGES", [])
    monkeypatch.setattr(som, "compare", lambda datasets: [Check("som", "+".join(datasets), "a|b", "c", passed)])
    result = CliRunner().invoke(main, ["--only", "som"])
    assert result.exit_code == code
    assert r"| som | cho+spellman+golub | a\|b | c |" in result.output
    assert verdict in result.output


def test_absent_datasets_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(som, "R_PACKAGES", [])
    result = CliRunner().invoke(main, ["--only", "som", "--data", str(tmp_path)])
    assert result.exit_code == 1
    assert "GDS3198 is left out" in result.output
