import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from jobs.programs.program import Program
from ops.stack import downloads
from schemas.settings import Settings

FILE = Path(__file__).parents[3] / "docker-compose.yml"
COMPOSE = Program("Docker Compose", "docker-compose", 20_000_000, ("docker-compose",))
SECRETS = {"POSTGRES_PASSWORD": "one", "KAFKA_PASSWORD": "two", "RAY_AUTH_TOKEN": "three"}
GPU = {"COMPOSE_PROFILES": "gpu", "KVARN_LLM_MODEL": "owner/model", "KVARN_LLM_API_KEY": "four"}


@pytest.fixture(scope="module")
def config(cache):
    """Runs `docker compose config`, with conda-forge's build where Docker lacks the plugin."""
    compose = ["docker", "compose"]
    if not shutil.which("docker") or subprocess.run([*compose, "version"], capture_output=True).returncode:
        downloads.install(COMPOSE, cache)
        compose = [COMPOSE.prefix(cache) / "bin" / "docker-compose"]
    command = [*compose, "--file", FILE, "--env-file", os.devnull, "config", "--format", "json"]
    return lambda secrets: subprocess.run(command, env=os.environ | secrets, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(config):
    done = config(SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(config, secret):
    done = config(SECRETS | {secret: ""})
    assert done.returncode != 0
    assert secret in done.stderr


def test_lasting_services_are_checked_and_restarted_and_data_is_on_volumes(services):
    lasting = {name for name, service in services.items() if "healthcheck" in service and service["restart"] != "no"}
    assert lasting == {"postgres", "kafka", "ray", "intake", "workers", "collector", "monitor", "http"}
    assert [services[name]["volumes"][0]["type"] for name in ("postgres", "kafka")] == ["volume", "volume"]


def test_nothing_is_published_beyond_loopback(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_containers_get_settings_that_kvarn_accepts(services, monkeypatch):
    for name, value in services["intake"]["environment"].items():
        assert not name.startswith("KVARN_") or name.removeprefix("KVARN_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    assert Settings().kafka["sasl.password"] == SECRETS["KAFKA_PASSWORD"]
    assert Settings().casting("summariser") is None
    assert Settings().public.kinds == []


@pytest.fixture
def start_vllm(config, tmp_path):
    """Runs the container's own entrypoint, with a `vllm` that prints its arguments."""
    (tmp_path / "vllm").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "vllm").chmod(0o755)

    def start(variables):
        vllm = json.loads(config(SECRETS | GPU | variables).stdout)["services"]["vllm"]
        command = [word.replace("$$", "$") for word in vllm["entrypoint"] + vllm["command"]]
        environment = vllm["environment"] | {"PATH": f"{tmp_path}:{os.defpath}"}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return start


def test_gpu_profile_points_kvarn_at_vllm_with_its_key(config, monkeypatch):
    services = json.loads(config(SECRETS | GPU).stdout)["services"]
    for name, value in services["workers"]["environment"].items():
        monkeypatch.setenv(name, value)
    model = Settings().casting("summariser").model
    assert (model.name, model.urls) == ("owner/model", ["http://vllm:8000/v1"])
    assert model.api_key == services["vllm"]["environment"]["VLLM_API_KEY"] == "four"
    assert "ports" not in services["vllm"]


def test_vllm_gets_the_model_cards_and_quantisation(start_vllm):
    plain = start_vllm({}).stdout
    assert plain.startswith("serve owner/model --port=8000 --enable-prefix-caching")
    assert "quantization" not in plain
    chosen = start_vllm({"VLLM_GPUS": "2", "VLLM_QUANTIZATION": "fp8", "VLLM_ARGUMENTS": "--dtype half"}).stdout
    assert {"--tensor-parallel-size=2", "--quantization=fp8", "half"} <= set(chosen.split())


@pytest.mark.parametrize("variable", ["KVARN_LLM_API_KEY", "KVARN_LLM_MODEL"])
def test_vllm_does_not_start_without_key_or_model(start_vllm, variable):
    done = start_vllm({variable: ""})
    assert done.stdout == ""
    assert variable in done.stderr
