"""The programs that the local stack runs, and where the cache keeps them."""

import os
import stat
from pathlib import Path

from jobs.programs.program import Program
from schemas.errors import SetupError

SHARED_CACHE = Path("/var/cache/kvarn")

# Java splits its own path at a colon, initdb passes its own to a shell, and conda writes it into a field of fixed size.
UNFIT_CHARACTERS = ':"$`\\'
LONGEST_CACHE_PATH = 230

POSTGRES = Program("Postgres", "postgres-18", 42_000_000, ("postgresql 18.*", "pgvector 0.8.*"))
JAVA = Program("Java", "java-25", 175_000_000, ("openjdk 25.*",))
KAFKA = Program("Kafka", "kafka-4.4.0", 45_000_000)

PROGRAMS_OF = {"postgres": (POSTGRES,), "kafka": (JAVA, KAFKA), "ray": ()}


def check_cache_path(cache: Path) -> None:
    if set(str(cache)) & set(UNFIT_CHARACTERS) or len(os.fsencode(cache)) > LONGEST_CACHE_PATH:
        raise SetupError(
            f"Java and Postgres cannot run from {cache}. Set KVARN_CACHE to a path of at most "
            f"{LONGEST_CACHE_PATH} bytes, without any of {' '.join(UNFIT_CHARACTERS)}"
        )


def postgres_cache(cache: Path) -> Path:
    """Postgres refuses to run as root, and the user it runs as instead cannot look into a folder such as /root."""
    return SHARED_CACHE if os.geteuid() == 0 and not _open_to_all(cache) else cache


def _open_to_all(folder: Path) -> bool:
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))
