"""The local Kafka: one process that is both broker and controller, on loopback, behind a password."""

import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path
from string import Template
from typing import NoReturn

from ops.stack.layout import Layout, write_private
from ops.stack.processes import marked
from ops.stack.programs import JAVA, KAFKA
from schemas.loopback import LOOPBACK

HERE = Path(__file__).parent
USER = "kvarn"
JAVA_OPTIONS = (
    "-Xms64m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-Djava.net.preferIPv4Stack=true",
    "-Djava.io.tmpdir=scratch",
    "-Djdk.net.hosts.file=scratch/hosts",  # Java looks up the machine's name, and must not ask a name server
    "-Dlog4j2.configurationFile=scratch/log4j2.properties",
    "--class-path=scratch/jars/*",
    "-XX:SharedArchiveFile=scratch/jars/classes.jsa",  # parsed classes. Java does without a missing or damaged file
    "-XX:+VerifySharedSpaces",
    "-Xlog:cds*=off,aot*=off",
)
ARCHIVE_AT_EXIT = "-XX:+AutoCreateSharedArchive"  # only where there is no sound one


def credentials(layout: Layout) -> dict[str, str]:
    return {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": USER,
        "sasl.password": layout.secret("kafka"),
    }


def serve(layout: Layout) -> NoReturn:
    os.chdir(layout.home / "kafka")
    java = furnish(Path.cwd(), layout.cache)
    environment = marked(layout, "kafka") | {"LC_ALL": "C.UTF-8", "MALLOC_ARENA_MAX": "2"}
    write_private(Path("server.properties"), _properties(layout))
    if not Path("data").exists():
        _format(java, environment)
    os.execve(java[0], [*java, ARCHIVE_AT_EXIT, "kafka.Kafka", "server.properties"], environment)


def furnish(folder: Path, cache: Path) -> list[str]:
    """Returns the command that runs Java in the folder. Its paths are relative, so no character in them is special."""
    scratch = folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    (scratch / "jars").symlink_to(KAFKA.prefix(cache))
    (scratch / "hosts").write_text(f"{LOOPBACK} localhost {socket.gethostname()}\n")
    shutil.copy(HERE / "log4j2.properties", scratch)
    return [str(JAVA.prefix(cache) / "lib/jvm/bin/java"), *JAVA_OPTIONS]


def _format(java: list[str], environment: dict[str, str]) -> None:
    """Formats a draft and renames it, so that an interrupted first start leaves no half-made log."""
    write_private(Path("scratch/draft"), Path("server.properties").read_text() + "log.dirs=scratch/data\n")
    options = ["--config=scratch/draft", f"--cluster-id=k{secrets.token_hex(10)}A"]
    subprocess.run([*java, "kafka.tools.StorageTool", "format", *options], env=environment, check=True)
    Path("scratch/data").rename("data")


def _properties(layout: Layout) -> str:
    password, ports = layout.secret("kafka"), layout.ports()
    login = (
        "org.apache.kafka.common.security.plain.PlainLoginModule required"
        f' username="{USER}" password="{password}" user_{USER}="{password}";'
    )
    template = Template((HERE / "kafka.properties").read_text())
    return template.substitute(port=ports["kafka"], controller_port=ports["kafka_controller"], login=login)
