"""A program, and where the cache keeps it."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    title: str
    folder: str
    download_bytes: int
    conda_specs: tuple[str, ...] = ()

    def prefix(self, cache: Path) -> Path:
        return cache / self.folder

    def receipt(self, cache: Path) -> Path:
        """Written last. It names the folder, because installed programs do not work in another."""
        return self.prefix(cache) / "installed"

    def is_installed(self, cache: Path) -> bool:
        receipt = self.receipt(cache)
        return receipt.exists() and receipt.read_bytes() == os.fsencode(self.prefix(cache))
