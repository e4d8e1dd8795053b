"""Most of a command's time is its imports."""

import subprocess
import sys

import pytest

from ops.deferred import deferring


@pytest.mark.parametrize(
    ("modules", "spared"),
    [
        ("ops.cli.app", {"pydantic", "psycopg", "rich"}),
        ("ops.tender", {"aiohttp", "openpyxl", "openvino"}),
        ("answers.verify, answers.guards.drafts", {"psycopg", "aiohttp"}),
    ],
)
def test_a_command_imports_no_library_that_its_work_can_do_without(modules, spared):
    script = f"import sys, {modules}; print(*sys.modules)"
    assert not spared.intersection(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_great_expectations_gets_its_statistics_only_when_it_uses_them():
    script = """
import sys, ops.expectations
from great_expectations.expectations.core import expect_column_kl_divergence_to_be_less_than as divergence
assert not {"scipy.stats", "altair"} & set(sys.modules)
assert divergence.stats.entropy([1, 1], base=2) == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_module_that_a_library_uses_as_it_loads_is_imported_after_all(tmp_path, monkeypatch):
    (tmp_path / "put_off.py").write_text("ANSWER = 1")
    monkeypatch.syspath_prepend(tmp_path)
    with deferring("put_off"):
        from put_off import ANSWER
    assert ANSWER == sys.modules.pop("put_off").ANSWER == 1
