"""Most of a command's time is its imports."""

import subprocess
import sys

import pytest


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
