"""Kvarn's requests against vLLM's own validation, which needs no GPU. Runs where TEST_VLLM names a `vllm`."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml
from aiohttp import web

from jobs.cleaning import clean
from jobs.llm.checked import Journal
from jobs.llm.client import ModelClient
from jobs.llm.inspection import inspect_servers
from jobs.llm.prompt_files import Prompts
from jobs.llm.transport import new_session
from jobs.reading import read_text
from jobs.tenders.choices import categories
from jobs.tenders.replicas import Replica
from jobs.tenders.step import CLASSIFIED
from jobs.tenders.windows import Window
from jobs.written.forms import OVERVIEW, READING
from jobs.written.step import WriteSummary
from jobs.written.vocabulary import Vocabulary
from ray_cluster.vllm_launch import NO_REPORTS, ON_LOOPBACK
from schemas.errors import SetupError, UnavailableError
from schemas.events import parse_event
from schemas.extraction import Extraction
from schemas.models import Casting, Model, Role
from schemas.tenders import FileType
from tests.events import speech
from tests.real_servers.conversion import FILES, download
from tests.real_servers.servers import KEY, SMALL_MODEL, free_port, serving
from tests.scripted import ScriptedServer, error, material, sentences_in, truthful

VLLM = os.environ.get("TEST_VLLM")
pytestmark = pytest.mark.skipif(not VLLM, reason="TEST_VLLM names no vllm")

# With an empty list of cards, vLLM does not insist on a Triton for processors, which rendering never uses.
NO_GPU = {"VLLM_TARGET_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": ""}
ENVIRONMENT = os.environ | NO_REPORTS | ON_LOOPBACK | NO_GPU | {"VLLM_API_KEY": KEY, "HF_HUB_OFFLINE": "1"}
WINDOW = 4096
# The render server leaves this check to the engine, which makes it for each request.
CHECK_GRAMMARS = """
import json, sys
from vllm.sampling_params import SamplingParams, StructuredOutputsParams
from vllm.v1.structured_output.backend_xgrammar import validate_xgrammar_grammar

for schema in json.load(sys.stdin):
    try:
        validate_xgrammar_grammar(SamplingParams(structured_outputs=StructuredOutputsParams(json=schema)))
        print("schema taken")
    except Exception:
        print("schema refused")
"""


@pytest.fixture(scope="module")
def vllm(tmp_path_factory):
    folder = download(SMALL_MODEL, tmp_path_factory.mktemp("model"), [file for file in FILES if "json" in file])
    port = free_port()
    command = [VLLM, "launch", "render", folder, f"--served-model-name={SMALL_MODEL}", f"--max-model-len={WINDOW}"]
    with serving([*command, "--host=127.0.0.1", f"--port={port}"], f"http://127.0.0.1:{port}/health", ENVIRONMENT):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture
def summarise(vllm):
    """Each request goes to vLLM first. Kvarn gets its refusal as it is, or else the script's reply."""

    def summarise(text, script, **role):
        statuses = []

        def validated(request):
            key = {"Authorization": f"Bearer {KEY}"}
            verdict = httpx.post(f"{vllm}/chat/completions/render", json=request, headers=key, timeout=200)
            statuses.append(verdict.status_code)
            return (
                script(request) if verdict.is_success else web.Response(status=verdict.status_code, text=verdict.text)
            )

        with ScriptedServer(validated) as server:
            asyncio.run(write(server.url, text, Role(**role)))
        return server.requests, statuses

    return summarise


async def write(url, text, role):
    async def forget(_):
        return None

    model, document = Model(name=SMALL_MODEL), clean(parse_event(json.dumps(speech(text=text)).encode()))
    step = WriteSummary(Casting("summariser", role, model, ""), Prompts(None))
    async with new_session() as session:
        client = ModelClient(session, model)
        client.fleet.replace({url: 1})
        await step.run(
            document, Vocabulary("sv", [("trafik", 9)]), step.interview(step.casting, client, Journal(forget, forget))
        )


def paragraphs(count):
    return "\n\n".join(f"Stycke {n} handlar om bron. Den har {n} pelare." for n in range(100, 100 + count))


@pytest.mark.parametrize(("format", "dump"), [("schema", json.dumps), ("json", json.dumps), ("yaml", yaml.safe_dump)])
def test_every_kind_of_request_is_accepted(summarise, format, dump):
    probes = []

    def script(request):
        if material(request) == "Hello.":
            probes.append(request)
            return "Hello."
        lie = {} if len(request["messages"]) > 2 else {"summary": "Bron har 7777 pelare."}
        return dump(truthful(request, **lie)) if probes else error(500)

    thinking = {"chat_template_kwargs": {"enable_thinking": False}}
    requests, statuses = summarise(paragraphs(8), script, format=format, part_characters=200, parameters=thinking)
    assert set(statuses) == {200}
    kinds = {(len(request["messages"]), bool(sentences_in(request))) for request in requests}
    assert kinds == {(1, False), (2, True), (4, True), (2, False), (4, False)}  # probe; read, combine and rewrites


def test_wrong_request_is_refused(summarise):
    with pytest.raises(UnavailableError, match=r"answers 400.*top_p"):
        summarise(paragraphs(1), truthful, parameters={"top_p": 7})


def test_part_beyond_the_window_is_halved(summarise):
    _, statuses = summarise(paragraphs(300), truthful, part_characters=20_000)
    assert (statuses[0], statuses[-1]) == (400, 200)


def test_wrong_key_or_name_is_reported(vllm):
    assert inspect_servers(Model(name=SMALL_MODEL, urls=[vllm], api_key=KEY), "llm_model") == []
    with pytest.raises(SetupError, match="is wrong"):
        inspect_servers(Model(name=SMALL_MODEL, urls=[vllm], api_key="another"), "llm_model")
    with pytest.raises(SetupError, match="no model another"):
        inspect_servers(Model(name="another", urls=[vllm], api_key=KEY), "llm_model")


def test_structured_output_backend_takes_the_schemas():
    window = Window(read_text("Bids are due on 3 May.").clauses, range(1), FileType.OTHER)
    pointers = Replica("coverage", "", categories(Extraction()), Prompts(None), None).question(window).form
    forms = (READING, OVERVIEW, CLASSIFIED, pointers)
    schemas = json.dumps([*(form.schema for form in forms), {"type": "array", "uniqueItems": True}])
    command = [Path(VLLM).resolve().with_name("python"), "-c", CHECK_GRAMMARS]
    done = subprocess.run(command, input=schemas, env=ENVIRONMENT, capture_output=True, text=True)
    verdicts = [line for line in done.stdout.splitlines() if line.startswith("schema ")]
    assert verdicts == ["schema taken"] * len(forms) + ["schema refused"], done.stderr
