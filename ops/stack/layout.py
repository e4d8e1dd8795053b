"""Where a local stack keeps its files, and the secrets and ports that it remembers between starts."""

import hashlib
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from ray_cluster.ports import free_among, is_free

SERVERS = ("postgres", "kafka", "ray")
KVARN_SERVICES = ("intake", "workers", "collector", "monitor", "http")
LISTENERS = (*SERVERS, "kafka_controller", "http")
PORTS = range(20000, 32768)  # below those that the system lends to outgoing connections


@dataclass(frozen=True)
class Layout:
    home: Path
    cache: Path

    @property
    def id(self) -> str:
        return hashlib.sha256(os.fsencode(self.home)).hexdigest()[:12]

    @property
    def run(self) -> Path:
        """The services' working directory. Nothing in it outlives `down`."""
        return self.home / "run"

    @property
    def settings(self) -> Path:
        """Appears once the database and topics are prepared. Kvarn's own services wait for it."""
        return self.run / "settings.toml"

    def log(self, service: str) -> Path:
        return self.home / "logs" / f"{service}.log"

    def secret_file(self, server: str) -> Path:
        return self.home / "secrets" / server

    def secret(self, server: str) -> str:
        return self.secret_file(server).read_text()

    def ports(self) -> dict[str, int]:
        file = self.home / "ports.json"
        return dict(json.loads(file.read_text())) if file.exists() else {}

    def create(self) -> None:
        """Makes what is missing. A port that another program has taken since the last start is chosen again."""
        for name in ("logs", "run", "secrets", *SERVERS):
            (self.home / name).mkdir(mode=0o700, exist_ok=True)
        for server in SERVERS:
            if not self.secret_file(server).exists():
                write_private(self.secret_file(server), secrets.token_hex(24))
        ports = {name: port for name, port in self.ports().items() if is_free(port)}
        spare = (port for port in free_among(PORTS) if port not in ports.values())
        ports |= {name: next(spare) for name in LISTENERS if name not in ports}
        write_private(self.home / "ports.json", json.dumps(ports))


def private_folder(home: Path, name: str) -> Path:
    for folder in (home, home / name):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home / name


def write_private(file: Path, text: str) -> None:
    """Only the owner can read the file, and it is whole or absent whenever the power fails."""
    draft = file.with_name(f".{file.name}.new")
    with open(draft, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
