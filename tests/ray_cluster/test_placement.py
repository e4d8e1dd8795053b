"""What is decided before Ray is asked: the sharing of cards, the autoscaler's demand, and who reaches what."""

import tomllib
from pathlib import Path

import psutil
import pytest

from ray_cluster import driver, vllm_launch
from ray_cluster.cards import share_cards
from ray_cluster.crews import Callers
from ray_cluster.demand import demand
from ray_cluster.nodes import Node
from ray_cluster.reach import is_local_database, require_node
from ray_cluster.replicas import Replicas
from ray_cluster.worker import cache_here
from schemas.errors import SetupError
from schemas.models import Vllm
from schemas.settings import Settings
from tests.conftest import Kvarn

FAR = Node("far", "192.0.2.7", near=False, cpus=8, gpus=0, free_cpus=8, free_gpus=0)


@pytest.mark.parametrize(
    ("cards", "models", "replicas", "embedder"),
    [
        (1, {}, {}, 0.1),
        (1, {"a": Vllm(gpu_memory=0.25)}, {"a": 1}, 0.1),
        (2, {"a": Vllm()}, {"a": 2}, 0.1),
        (1, {"a": Vllm(gpu_memory=0.9)}, {"a": 1}, 0.1),
        (2, {"a": Vllm(gpu_memory=0.95)}, {"a": 2}, None),
        (2, {"a": Vllm(gpu_memory=0.95, replicas=1)}, {"a": 1}, 0.1),
        (2, {"a": Vllm(gpus=2)}, {"a": 1}, 0),
        (2, {"a": Vllm(gpus=2, gpu_memory=0.95)}, {"a": 1}, None),
        (3, {"a": Vllm(gpus=2)}, {"a": 1}, 0.1),
        (1, {"a": Vllm(gpus=2)}, {}, 0.1),
        (1, {"a": Vllm(gpu_memory=0.3), "b": Vllm(gpu_memory=0.6)}, {"a": 1, "b": 1}, 0.1),
        (3, {"a": Vllm(), "b": Vllm(gpus=2)}, {"a": 1, "b": 1}, 0.1),
        (0, {"a": Vllm()}, {}, None),
    ],
)
def test_replicas_come_first_and_the_embedder_gets_what_is_left(cards, models, replicas, embedder):
    plan = share_cards(cards, models)
    assert (plan.replicas, plan.embedder) == (replicas, embedder)


@pytest.mark.parametrize(("cards", "free", "share"), [(3, 3, 0.1), (3, 2, None), (2, 2, 0), (2, 0, None)])
def test_embedder_leaves_vllm_its_cards_where_others_hold_some(cards, free, share):
    replicas = Replicas(Settings(models={"only": {"name": "any", "vllm": {"gpus": 2}}}))
    assert replicas.embedder_share(Node("node", "127.0.0.1", True, 4, cards, 4, free)) == share


def test_demand_follows_the_backlog_up_to_the_replicas_allowed():
    assert demand(0, [(Vllm(), 0)]) == [{"CPU": 1}, {"GPU": 0.85}]
    assert demand(9_000, [(Vllm(gpus=2, replicas=3), 100_000)]) == [{"CPU": 1}] * 5 + [{"GPU": 2}] * 3


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("postgresql://kvarn@127.0.0.1:5432/kvarn", True),
        ("postgresql://[::1]/kvarn", True),
        ("host=/run/postgresql dbname=kvarn", True),
        ("postgresql:///kvarn", True),
        ("postgresql://db.example.org/kvarn", False),
        ("service=kvarn", False),
    ],
)
def test_database_that_only_this_machine_reaches_is_recognised(url, local):
    assert is_local_database(url) is local


def test_remote_nodes_with_a_loopback_database_are_refused_with_the_cure(monkeypatch):
    monkeypatch.setattr(driver, "living_nodes", lambda: [FAR])
    with pytest.raises(SetupError, match="Set database_url"):
        driver.Driver(Settings(database_url="postgresql://localhost/kvarn"))


def test_model_on_loopback_is_never_asked_from_another_machine():
    settings = Settings(llm_model="any", llm_url="http://localhost:8000/v1")
    callers = Callers(settings, settings.castings())
    offered = []
    callers.pool.tend = lambda nodes, *_: offered.append(nodes)
    callers.tend([FAR], 1000, {})
    assert offered == [[]]


def test_machine_that_is_no_node_is_told_how_to_become_one(monkeypatch):
    monkeypatch.setattr(psutil, "process_iter", lambda _: [])
    with pytest.raises(SetupError, match="ray start --address=head:6379"):
        require_node("head:6379")


def test_node_without_the_drivers_cache_uses_its_own(tmp_path, monkeypatch):
    monkeypatch.delenv("KVARN_CACHE", raising=False)
    assert cache_here(tmp_path) == tmp_path.resolve()
    assert cache_here(tmp_path / "elsewhere") == Settings().cache


def test_up_with_a_model_and_no_gpu_names_the_way_out_before_any_download(tmp_path):
    variables = {"KVARN_LLM_MODEL": "any", "KVARN_CACHE": str(tmp_path / "cache"), "CUDA_VISIBLE_DEVICES": ""}
    assert "llm_url" in Kvarn(tmp_path / "home", variables).json("up", expect=1)["error"]
    assert not (tmp_path / "cache").exists()


def test_vllm_that_is_installed_is_the_one_declared():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    assert project["dependency-groups"]["vllm"] == vllm_launch.install_commands(Path())[-1][-1:]
