"""The model server, in a process that can be killed. Its reply depends on the request alone, and takes a moment."""

import signal
import sys

from tests.scripted import ScriptedServer, pointing, truthful

SECONDS_FOR_A_REPLY = 0.4


def script(request):
    wanted = request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})
    return truthful(request) if "summary" in wanted else pointing(request, "shall")


if __name__ == "__main__":
    with ScriptedServer(script, SECONDS_FOR_A_REPLY, port=int(sys.argv[1])):
        signal.pause()
