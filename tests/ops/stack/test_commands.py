import re
import socket
import stat
import subprocess
import sys
import tomllib
from pathlib import Path

from confluent_kafka.admin import AdminClient, ConfigResource

from ops.stack import logs
from ops.stack.layout import Layout
from schemas.settings import Settings
from streams.kafka import MAX_RECORD_BYTES, RETENTION_DAYS
from tests.conftest import Kvarn


def wrong(kvarn):
    return {check["name"]: check["message"] for check in kvarn.json("doctor", expect=1)["checks"] if not check["ok"]}


def test_init_writes_every_setting_privately_and_never_overwrites(new_home):
    file = Path(new_home.json("init")["path"])
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert tomllib.loads(file.read_text()) == {}
    uncommented = tomllib.loads(re.sub(r"(?m)^# (?=\S+ = |\[)", "", file.read_text()))
    assert set(uncommented) == set(Settings.model_fields)
    del uncommented["embedding_pooling"]  # an endpoint does its own
    assert Settings(**uncommented).kafka["security.protocol"] == "SASL_SSL"

    file.write_text("topic_prefix = 'mine'")
    assert "exists" in new_home.run("init", expect=1).stderr
    assert file.read_text() == "topic_prefix = 'mine'"


def test_docs_explain_every_setting():
    page = (Path(__file__).parents[3] / "docs" / "settings.md").read_text()
    named = " ".join(re.findall(r"(?m)^\| ([^|]+) \|", page))
    assert [name for name in Settings.model_fields if f"`{name}`" not in named] == []


def test_doctor_starts_and_creates_nothing(new_home):
    new_home.environment["KVARN_CACHE"] = str(new_home.home / "cache")
    assert "will fetch Postgres, Java, Kafka" in new_home.run("doctor").stdout
    assert not new_home.home.exists()


def test_doctor_names_a_wrong_setting(new_home, tmp_path):
    (tmp_path / "kvarn.toml").write_text("htp_port = 1")
    assert "htp_port" in wrong(new_home)["settings"]


def test_doctor_and_up_name_a_home_that_is_a_file(tmp_path):
    kvarn = Kvarn(tmp_path / "file", {})
    kvarn.home.touch()
    assert "KVARN_HOME" in wrong(kvarn)["home"]
    assert "KVARN_HOME" in kvarn.json("up", expect=1)["error"]


def test_doctor_and_up_name_a_port_that_is_taken(new_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        new_home.environment["KVARN_HTTP_PORT"] = str(taken.getsockname()[1])
        assert "is taken" in wrong(new_home)["stack"]
        assert "is taken" in new_home.json("up", expect=1)["error"]


def test_doctor_finds_a_running_stack_healthy(stack):
    assert {"postgres", "kafka", "ray", "intake", "workers", "monitor", "http"} < {
        c["name"] for c in stack.json("doctor")["checks"]
    }


def test_command_names_the_settings_that_differ_and_uses_the_running_stack(stack):
    assert "other settings" not in stack.run("status").stderr
    other = Kvarn(stack.home, {"KVARN_TOPIC_PREFIX": "other"})
    assert "other settings (topic_prefix)" in other.run("status").stderr
    assert "topic_prefix" in wrong(other)["stack"]


def test_finding_the_running_stack_imports_nothing_heavy(stack):
    script = (
        "import sys; from ops.stack.lifecycle import ensure_running; from schemas.settings import load_settings;"
        " assert ensure_running(load_settings()).database_url; print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], env=stack.env(), text=True).split()
    assert not {"rattler", "jgo", "ray", "rich", "alembic", "psycopg"} & set(imported)


def test_logs_show_the_end_of_one_service(stack):
    found = stack.json("logs", "postgres", "-n", "2")
    assert list(found) == ["postgres"]
    assert len(found["postgres"]) == 2
    stack.run("logs", "nonesuch", expect=2)


def test_followed_log_goes_on_after_rotation_and_gives_whole_lines(tmp_path):
    layout = Layout(tmp_path, tmp_path)
    file = layout.log("http")
    file.parent.mkdir()
    file.write_text("old\n")
    states = iter(["old\nfirst\nsec", "old\nfirst\nsecond\n", "third\n", ""])
    followed = logs.follow(layout, ["http"], lambda: file.write_text(next(states)))
    assert [line.split()[-1] for line in followed] == ["first", "second", "third"]


def test_kafka_syncs_each_append_keeps_a_week_and_takes_the_largest_record(stack):
    admin = AdminClient(stack.json("up")["services"]["kafka"]["client"])
    [answer] = admin.describe_configs([ConfigResource("broker", "1")]).values()
    config = {name: entry.value for name, entry in answer.result(30).items()}
    assert config["log.flush.interval.messages"] == "1"
    assert config["log.retention.hours"] == str(RETENTION_DAYS * 24)
    assert config["auto.create.topics.enable"] == "false"
    assert int(config["message.max.bytes"]) >= MAX_RECORD_BYTES
