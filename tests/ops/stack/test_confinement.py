import ipaddress
import re
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ops.stack.lifecycle import layout_of
from ops.stack.processes import members
from ray_cluster.environment import local_environment
from schemas.errors import SetupError, UnavailableError
from schemas.settings import Settings
from streams.kafka import Broker
from tests.conftest import Kvarn
from tests.ops.stack.observe import family, living, mill, services, supervisor_of

ADDRESS = re.compile(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')
ISOLATED = ["unshare", "--net"]


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def can_trace_in_isolation():
    probe = [*ISOLATED, "strace", "-o", "/dev/null", "ip", "link", "set", "lo", "up"]
    return shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0


def test_demo_shows_results_from_a_home_of_its_own_and_reaches_for_nothing_but_loopback(stack, tmp_path):
    """One start serves both. The trace needs strace, ip and the right to make a network namespace."""
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "__init__.py").write_text("raise SystemExit('the user has a jobs package too')")
    kvarn = Kvarn(tmp_path / "home", {"KVARN_DATABASE_URL": "not a connection string"})
    command = kvarn.command("demo")
    if traced := can_trace_in_isolation():
        trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmsg,sendmmsg"]
        command = [*ISOLATED, *trace, "-o", "trace", "sh", "-c", f"ip link set lo up && {shlex.join(command)}"]
    done = subprocess.run(command, env=kvarn.env(), cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    shown = ("18 documents", "Tags: ", "article:sample-yen", "speech:sample-jarnvag-", "Alva Exempel", "disagree")
    assert [words for words in shown if words not in done.stdout] == []
    home = Path(done.stderr.split("for the demo in ")[1].split(".\n")[0])
    assert (home.exists(), kvarn.home.exists(), members(layout_of(Settings(home=home)))) == (False, False, [])
    if traced:
        calls = (tmp_path / "trace").read_text()
        assert {is_loopback(address) for address in ADDRESS.findall(calls)} == {True}
        assert "htons(53)" not in calls


def test_every_socket_of_a_working_stack_is_on_loopback(stack):
    mill(stack)
    sockets = []
    for process in living(family(supervisor_of(stack))):
        try:
            sockets += process.net_connections("inet")
        except psutil.Error:
            continue
    assert sum(socket.status == psutil.CONN_LISTEN for socket in sockets) >= 5
    assert [s for s in sockets if not all(is_loopback(end.ip) for end in (s.laddr, s.raddr) if end)] == []


def test_postgres_wants_its_password(stack):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(make_conninfo(services(stack)["postgres"]["address"], password="wrong"))


def test_kafka_wants_its_password(stack):
    client = services(stack)["kafka"]["client"]
    address = client.pop("bootstrap.servers")
    assert Broker(Settings(kafka_bootstrap=address, kafka=client)).partitions()
    with pytest.raises(SetupError, match="refused"):
        Broker(Settings(kafka_bootstrap=address, kafka=client | {"sasl.password": "wrong"})).partitions()
    with pytest.raises(UnavailableError):
        Broker(Settings(kafka_bootstrap=address), patience=1).partitions()


def test_ray_wants_its_token(stack, tmp_path):
    (tmp_path / "token").write_text("wrong")
    ask = "import sys, ray; ray._raylet.GcsClient(address=sys.argv[1]).internal_kv_keys(b'', None, 5)"

    def ask_with(token):
        impatient = {"RAY_py_gcs_connect_timeout_s": "1", "RAY_nums_py_gcs_reconnect_retry": "1"}
        environment = local_environment(tmp_path, token) | impatient
        command = [sys.executable, "-c", ask, services(stack)["ray"]["address"]]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert ask_with(stack.home / "secrets" / "ray").returncode == 0
    refused = ask_with(tmp_path / "token")
    assert refused.returncode != 0
    assert "authenticat" in refused.stderr.lower()


def test_secrets_are_in_no_command_line_log_or_file_that_others_can_read(stack):
    secrets = [file.read_text() for file in (stack.home / "secrets").iterdir()]
    assert conninfo_to_dict(services(stack)["postgres"]["address"])["password"] in secrets
    shown = [" ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])]
    shown += [file.read_text() for file in (stack.home / "logs").iterdir()]
    assert not [text for text in shown if any(secret in text for secret in secrets)]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stack.home.iterdir() if path.is_dir()} == {0o700}
