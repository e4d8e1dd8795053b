"""Starts supervisord, which restarts whatever dies and rotates the logs."""

import configparser
import os
import shlex
import subprocess
import sys

from ops.stack import processes
from ops.stack.layout import KVARN_SERVICES, Layout
from ray_cluster.environment import NO_REPORTS

LOG_BYTES = "10MB"
LOG_BACKUPS = "2"
STOP_SECONDS = {"kvarn": 5, "servers": 30}


def start(layout: Layout, servers: list[str]) -> int:
    """Returns its pid. It shares no terminal, pipe or KVARN_ variable with the caller."""
    with (layout.run / "supervisord.conf").open("w") as file:
        _configuration(layout, servers).write(file)
    launcher = [sys.executable, "-P", "-m", "ops.stack.launch", str(layout.home), str(layout.cache)]
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith("KVARN_")}
    own = {"KVARN_CONFIG": str(layout.settings), "STACK_LAUNCHER": shlex.join(launcher), "PYTHONUNBUFFERED": "1"}
    with layout.log(processes.SUPERVISOR).open("a") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "ops.stack.supervisord", "--configuration=supervisord.conf"],
            cwd=layout.run,
            env=inherited | NO_REPORTS | own | processes.marked(layout, processes.SUPERVISOR),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            umask=0o077,
        ).pid


def _configuration(layout: Layout, servers: list[str]) -> configparser.RawConfigParser:
    """It holds no path of the user's, so nothing in it needs escaping. Kvarn's services stop before the servers."""
    parser = configparser.RawConfigParser()
    parser["supervisord"] = {
        "nodaemon": "true",
        "silent": "true",
        "childlogdir": ".",
        "logfile": "../logs/supervisor.log",
        "logfile_maxbytes": LOG_BYTES,
        "logfile_backups": LOG_BACKUPS,
        "user": str(os.geteuid()),
    }
    if os.geteuid() != 0:
        del parser["supervisord"]["user"]
    for priority, (group, services) in enumerate({"servers": servers, "kvarn": list(KVARN_SERVICES)}.items()):
        parser[f"group:{group}"] = {"programs": ",".join(services), "priority": str(priority)}
        for service in services:
            parser[f"program:{service}"] = {
                "command": f"%(ENV_STACK_LAUNCHER)s {service} {' '.join(servers)}",
                "environment": f'{processes.MARK}="{processes.mark(layout, service)}"',
                "autorestart": "true",
                "startretries": str(sys.maxsize),
                "stopsignal": "INT" if service == "postgres" else "TERM",
                "stopwaitsecs": str(STOP_SECONDS[group]),
                "redirect_stderr": "true",
                "stdout_logfile": f"../logs/{service}.log",
                "stdout_logfile_maxbytes": LOG_BYTES,
                "stdout_logfile_backups": LOG_BACKUPS,
            }
    return parser
