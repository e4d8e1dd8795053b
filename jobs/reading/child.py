"""The sandbox's child process. Its argument is its end of a connection, and its standard input a lifeline."""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from schemas.errors import KvarnError

# The lifeline closes when the parent dies. A shell notices that even while a reader holds the interpreter's lock.
END_WITH_PARENT = ["/bin/sh", "-c", "read _; kill -s KILL 0"]


def serve(connection: Connection) -> None:
    while True:
        task = connection.recv()
        try:
            connection.send(task())
        except (KvarnError, OSError) as error:
            connection.send(error)


if __name__ == "__main__":
    if os.getpgrp() != os.getpid():
        sys.exit("only the sandbox starts this program, in a process group of its own")
    subprocess.Popen(END_WITH_PARENT)
    with suppress(EOFError):
        serve(Connection(int(sys.argv[1])))
