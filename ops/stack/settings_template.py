"""Writes `kvarn.toml`: a new one with every setting explained and commented out, or one setting in the user's."""

import re
import tomllib
from pathlib import Path

import tomli_w

from ops.stack.layout import write_private
from schemas.errors import SetupError
from schemas.nightly import Nightly
from schemas.own_files import own_text
from schemas.settings import Settings

HEADER = "# Kvarn's settings. Remove the # before one to set it. The variable KVARN_NAME overrides the setting NAME."
EXAMPLES = {
    "database_url": "postgresql://USER:PASSWORD@HOST/DATABASE",
    "database_reader_url": "postgresql://READER:PASSWORD@HOST/DATABASE",
    "kafka_bootstrap": "HOST:9092",
    "ray_address": "HOST:6379",
    "embedding_query_prefix": "query: ",
    "embedding_passage_prefix": "passage: ",
    "embedding_pooling": "mean",
    "embedding_dimensions": 256,
    "embedding_passage_tokens": 256,
    "embedding_url": "http://127.0.0.1:8001/v1",
    "embedding_api_key": "KEY",
    "embedding_tokenizer": "OWNER/MODEL",
    "llm_url": "http://127.0.0.1:8000/v1",
    "llm_model": "MODEL",
    "llm_api_key": "KEY",
    "prompts": "~/kvarn-prompts",
    "models": {"basement": {"name": "MODEL", "vllm": {"gpus": 1}}},
    "roles": {"summariser": {"model": "basement", "format": "schema"}},
    "tenders": {"seed": 0, "directives": {"insurance": "Look above all for insurance, guarantees and securities."}},
    "file_prefixes": ["/srv/tenders/"],
    "drop_folder": "~/tenders",
    "http_port": 8400,
    "http_origins": ["http://localhost:5173"],
    "trusted_proxies": ["127.0.0.1"],
    "public": {"port": 8401, "kinds": ["speech", "motion"], "requests_per_minute": 120},
    "embedding_old_api_key": "KEY",
    "alert_urls": ["mailtos://USER:PASSWORD@example.org"],
    "calculations": "~/kvarn-calculations",
    "expectations": "~/kvarn-expectations",
    "chat": {"at_once": 20, "persona": {"name": "Kvarn", "character": "A calm, well-read secretary."}},
    "nightly": Nightly(time_zone="Europe/Stockholm", tokens=5_000_000).model_dump(mode="json"),
    "kafka": {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": "USER",
        "sasl.password": "PASSWORD",
    },
}


def write_template(file: Path) -> None:
    if file.exists():
        raise SetupError(f"{file} exists and is left as it is. Edit it, or move it away first.")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(file, _template())
    except OSError as error:
        raise SetupError(f"{file} cannot be written: {error.strerror}. Name another in KVARN_CONFIG.") from error


def set_in_file(file: Path, name: str, value: str) -> None:
    """Keeps every comment. A new setting goes first: at the end, uncommenting a table would swallow it."""
    before, line = own_text(file) if file.exists() else "", tomli_w.dumps({name: value})
    assignment = rf"""(?m)^[ \t]*{name}[ \t]*=[ \t]*("([^"\\\n]|\\.)*"|'[^'\n]*')"""
    replaced, found = re.subn(assignment, lambda _: line.rstrip(), before, count=1)
    after = replaced if found else line + before
    if tomllib.loads(after) != tomllib.loads(before) | {name: value}:
        raise ValueError("other settings would change too")
    write_private(file, after)


def _template() -> str:
    """Tables come last, since TOML puts every later setting inside them."""
    values = Settings.model_construct().model_dump(mode="json") | EXAMPLES
    blocks = [HEADER]
    for name in sorted(values, key=lambda name: isinstance(values[name], dict)):
        assignment = tomli_w.dumps({name: "" if values[name] is None else values[name]})
        on_one_line = assignment.replace("\n    ", "").replace(",\n]", "]")  # so that one # is all there is to remove
        lines = [Settings.model_fields[name].description, *on_one_line.splitlines()]
        blocks.append("\n".join(f"# {line}" for line in lines))
    return "\n\n".join(blocks) + "\n"
