"""Commands without a new interpreter, which takes most of a second each."""

from contextlib import chdir

from typer.testing import CliRunner

from ops.cli.app import app
from tests.conftest import Kvarn


class InProcess(Kvarn):
    """A refusal is raised, where the installed command prints it."""

    def run(self, *arguments, expect=0):
        with chdir(self.home.parent):
            done = CliRunner().invoke(app, list(map(str, arguments)), env=self.env(), catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done


def services(stack):
    return InProcess(stack.home, {}).json("status")["services"]
