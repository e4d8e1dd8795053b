"""What a backup takes from outside Postgres, and where a restore puts it."""

from pathlib import Path
from typing import Any

import tomli_w

from ops.backup.archive import MAX_FOLDER_BYTES, Manifest, checksums
from ops.migration import receipts
from ops.stack.layout import private_folder, write_private
from ops.stack.record import portable
from schemas.errors import SetupError
from schemas.settings import Settings

RESTORED = "restored"
OF_ONE_MACHINE = (
    *("home", "cache", "kafka_bootstrap", "ray_address", "drop_folder", "file_prefixes"),
    *("http_port", "http_host", "http_origins", "trusted_proxies", "public"),
)
SECRET = tuple(name for name, field in Settings.model_fields.items() if not field.repr)
MAY_HOLD_A_KEY: dict[str, Any] = {"models": {"__all__": {"api_key": True, "vllm": {"arguments"}}}}
EMBEDDING = tuple(name for name in Settings.model_fields if name.startswith("embedding_") and name not in SECRET)
SHAPE_RESULTS = (*(name for name in EMBEDDING if name != "embedding_url"), "llm_model", "models", "roles", "tenders")


def kept_settings(settings: Settings) -> dict[str, Any]:
    """Those that differ from their defaults, and the embedding model always."""
    left_out: dict[str, Any] = dict.fromkeys([*OF_ONE_MACHINE, *SECRET, "prompts", "expectations"], True)
    changed = settings.model_dump(
        mode="json", exclude=left_out | MAY_HOLD_A_KEY, exclude_defaults=True, exclude_none=True
    )
    return changed | {"embedding_model": portable(settings)["embedding_model"]}


def gather(settings: Settings) -> dict[str, bytes]:
    files = _files_in(settings.prompts, "prompts") | _files_in(settings.expectations, "expectations")
    files |= _files_in(settings.home / receipts.FOLDER, receipts.FOLDER)
    return files | {"kvarn.toml": tomli_w.dumps(kept_settings(settings)).encode()}


def unpack(files: dict[str, bytes], home: Path) -> None:
    """Receipts go where they were. The rest is put aside, and takes effect when a setting names it."""
    for name, content in files.items():
        target = home / name if Path(name).parts[0] == receipts.FOLDER else private_folder(home, RESTORED) / name
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        target.touch(mode=0o600)
        target.write_bytes(content)


def adopt_embedding(manifest: Manifest, settings: Settings, file: Path) -> dict[str, Any]:
    """Writes the backup's embedding settings, without which its vectors are useless, unless the user has set any."""
    own = kept_settings(settings)
    wanted = {name: value for name, value in manifest.settings.items() if name in EMBEDDING and own.get(name) != value}
    if not wanted or settings.model_fields_set.intersection(EMBEDDING):
        return {}
    write_private(file, tomli_w.dumps(wanted) + (file.read_text("utf-8-sig") if file.exists() else ""))
    return wanted


def other_recipes(manifest: Manifest, settings: Settings) -> list[str]:
    """The settings by which the restored results would be out of date."""
    own = kept_settings(settings)
    names = [name for name in SHAPE_RESULTS if own.get(name) != manifest.settings.get(name)]
    prompts = {name: checksum for name, checksum in manifest.files.items() if name.startswith("prompts/")}
    return names + ["prompts"] * (checksums(_files_in(settings.prompts, "prompts")) != prompts)


def _files_in(folder: Path | None, label: str) -> dict[str, bytes]:
    """Without hidden ones, such as a `.git` or an `.env`."""
    if not folder:
        return {}
    found = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
    shown = {name: file for name, file in found.items() if "/." not in f"/{name}"}
    if sum(file.stat().st_size for file in shown.values()) > MAX_FOLDER_BYTES:
        raise SetupError(f"{folder} holds over {MAX_FOLDER_BYTES >> 20} MiB. Move out all but the {label}.")
    return {f"{label}/{name}": file.read_bytes() for name, file in shown.items()}
