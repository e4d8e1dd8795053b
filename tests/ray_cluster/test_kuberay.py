"""The manifests against Kvarn's real commands and settings. No Kubernetes runs here."""

import json
import shlex
from pathlib import Path

import pytest
import ray
import typer
import yaml

from ops.cli.app import app
from ops.stack.readiness import PROBES
from ray_cluster.environment import NO_PROBED_RESOURCES
from schemas.settings import Settings

FILES = sorted((Path(__file__).parents[2] / "ray_cluster" / "kuberay").glob("*.yaml"))
KINDS = {document["kind"]: document for file in FILES for document in yaml.safe_load_all(file.read_text())}
CLUSTER, JOB, POD = (
    KINDS["RayCluster"]["spec"],
    KINDS["RayJob"]["spec"],
    KINDS["Deployment"]["spec"]["template"]["spec"],
)
SERVICES = {container["name"]: container for container in POD["initContainers"] + POD["containers"]}


def parsed(words):
    """Raises for a command, option or value that `kvarn` does not have."""
    name, *arguments = words[words.index("kvarn") + 1 :]
    return typer.main.get_command(app).commands[name].make_context(name, arguments).params


@pytest.mark.parametrize("name", ["prepare", "intake", "workers", "collector", "monitor", "http"])
def test_each_service_runs_and_is_probed_by_a_real_command(name):
    assert parsed(shlex.split(" ".join(SERVICES[name]["command"])))["service"] == name
    assert name == "prepare" or SERVICES[name]["readinessProbe"]["exec"]["command"][-1] == name in PROBES


def test_backfill_runs_a_real_command_on_a_head_that_has_the_settings():
    assert parsed(shlex.split(JOB["entrypoint"]))["live"] is False
    assert JOB["clusterSelector"] == {"ray.io/cluster": KINDS["RayCluster"]["metadata"]["name"]}
    [head] = CLUSTER["headGroupSpec"]["template"]["spec"]["containers"]
    assert head["envFrom"] == SERVICES["intake"]["envFrom"]


def test_settings_are_kvarns_own_and_hold_no_secret(monkeypatch):
    for name, value in KINDS["ConfigMap"]["data"].items():
        assert Settings.model_fields[name.removeprefix("KVARN_").lower()].repr, "a secret belongs in the Secret"
        monkeypatch.setenv(name, value)
    assert Settings().ray_address == f"{KINDS['RayCluster']['metadata']['name']}-head-svc:6379"


def test_whatever_talks_to_ray_has_the_clusters_token():
    assert CLUSTER["authOptions"]["mode"] == "token"
    reference = {"secretKeyRef": {"name": CLUSTER["authOptions"]["secretName"], "key": "auth_token"}}
    for container in (SERVICES["workers"], *JOB["submitterPodTemplate"]["spec"]["containers"]):
        assert {"name": "RAY_AUTH_TOKEN", "valueFrom": reference} in container["env"]


def test_nodes_run_the_locked_ray_and_probe_for_no_tpus():
    assert CLUSTER["rayVersion"] == ray.__version__
    for group in (CLUSTER["headGroupSpec"], *CLUSTER["workerGroupSpecs"]):
        [resources] = shlex.split(group["rayStartParams"]["resources"])
        assert json.loads(resources) == NO_PROBED_RESOURCES
