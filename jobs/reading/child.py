"""The sandbox's child process. It is given its end of a connection, its scratch folder, and a lifeline as its input."""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from schemas.errors import KvarnError

# The lifeline closes when the parent dies. A shell notices that even while a reader holds the interpreter's lock.
# A parent that a signal ends runs no finaliser, so the shell also removes the scratch folder.
END_WITH_PARENT = ["/bin/sh", "-c", 'read _; rm -rf -- "$1"; kill -s KILL 0', "sh"]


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
    descriptor, scratch = sys.argv[1:]
    subprocess.Popen([*END_WITH_PARENT, scratch])
    with suppress(EOFError):
        serve(Connection(int(descriptor)))
