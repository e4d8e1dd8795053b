import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from ops.stack import processes, ray_head
from ops.stack.layout import Layout
from ray_cluster.ports import is_free
from tests.eventually import eventually
from tests.ops.stack.observe import family, living, mill, services, supervisor_of


def test_start_of_ray_ends_at_once_when_its_raylet_dies(tmp_path):
    (layout := Layout(tmp_path, tmp_path)).create()
    command = [sys.executable, "-P", "-m", "ops.stack.launch", tmp_path, tmp_path, "ray"]
    launcher = psutil.Popen(command, env=os.environ | processes.marked(layout, "ray"), stderr=subprocess.PIPE)

    def raylets():
        with suppress(psutil.NoSuchProcess):
            return [child for child in launcher.children(recursive=True) if child.name() == "raylet"]

    try:
        eventually(raylets)[0].kill()
        assert b"died as it started" in launcher.communicate()[1]
    finally:
        processes.end(layout)
        ray_head.remove_temporary_files(layout)


def test_two_ups_after_an_unclean_shutdown_start_one_stack_with_the_data_and_spare_a_stranger(own_stack):
    document, before = mill(own_stack), services(own_stack)
    supervisor = supervisor_of(own_stack)
    old = family(supervisor)
    for process in (supervisor, *old):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not living(old))
    kafka_port = int(before["kafka"]["address"].rpartition(":")[2])
    eventually(lambda: is_free(kafka_port))

    with socket.create_server(("127.0.0.1", kafka_port)), subprocess.Popen(["sleep", "300"]) as stranger:
        try:
            for file, pid in (
                ("run/stack.json", supervisor.pid),
                ("postgres/data/postmaster.pid", before["postgres"]["pid"]),
            ):
                path = own_stack.home / file
                path.write_text(path.read_text().replace(str(pid), str(stranger.pid), 1))
            ups = [subprocess.Popen(own_stack.command("up"), env=own_stack.env(), stderr=subprocess.PIPE) for _ in "ab"]
            said = [up.communicate()[1].decode() for up in ups]
            assert stranger.poll() is None
        finally:
            stranger.kill()

    assert [up.returncode for up in ups] == [0, 0], said
    assert sum("Starting the local stack" in text for text in said) == 1
    after = services(own_stack)
    assert after["postgres"]["address"] == before["postgres"]["address"]
    assert after["kafka"]["address"] != before["kafka"]["address"]
    assert own_stack.run("show", document).stdout
    mill(own_stack)


def test_orphans_of_a_killed_supervisor_are_named_and_replaced_and_foreground_stops_on_sigterm(own_stack):
    services(own_stack)
    supervisor = supervisor_of(own_stack)
    orphans = family(supervisor)
    supervisor.kill()
    eventually(lambda: not living([supervisor]))
    assert "lost their supervisor" in own_stack.run("doctor", expect=1).stdout

    command = own_stack.command("up", "--foreground")
    with subprocess.Popen(command, env=own_stack.env(), stdout=subprocess.PIPE, text=True) as foreground:
        try:
            assert "Kvarn is up" in foreground.stdout.readline()
            assert not living(orphans)
            mill(own_stack)
            new = family(supervisor_of(own_stack))
        finally:
            foreground.send_signal(signal.SIGTERM)
    assert foreground.returncode == 0
    assert not living(new)


def test_service_that_cannot_start_is_named_with_its_log_and_nothing_is_left(new_home):
    (new_home.home / "postgres" / "data" / "base").mkdir(parents=True)
    said = new_home.run("up", expect=1).stderr
    assert "postgres did not start" in said
    assert "FATAL" in said
    assert new_home.json("down") == {"stopped": False}
