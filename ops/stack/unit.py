"""The systemd unit for this installation and these settings."""

import os
import re
import sys
from pathlib import Path

from schemas.settings import Settings, settings_file

TEMPLATE = Path(__file__).with_name("kvarn.service")
SET_BY_THE_UNIT = ("KVARN_HOME", "KVARN_CACHE", "KVARN_CONFIG")


def unit_for(settings: Settings) -> str:
    paths = {"KVARN_HOME": settings.home, "KVARN_CACHE": settings.cache}
    if settings_file().exists():
        paths["KVARN_CONFIG"] = settings_file().absolute()
    lines = [f"ExecStart={_quoted(str(Path(sys.executable).with_name('kvarn')))} up --foreground"]
    lines += [f"Environment={_quoted(f'{name}={path}')}" for name, path in paths.items()]
    return re.sub("ExecStart=.*", lambda _: "\n".join(lines), TEMPLATE.read_text("utf-8").partition("\n")[2])


def left_out() -> list[str]:
    """Variables may hold secrets, and anyone can read a unit."""
    return sorted(name for name in os.environ if name.startswith("KVARN_") and name not in SET_BY_THE_UNIT)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'
