import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from jobs.embedding.batching import unit
from jobs.embedding.embedder import Embedder
from jobs.embedding.model import open_model
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError, UnavailableError

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
pytorch = pytest.importorskip("jobs.embedding.pytorch")

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SHAPE = {"vocab_size": 16, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
POOLED = {"mean": lambda x: x.mean(0), "cls": lambda x: x[0], "lasttoken": lambda x: x[-1], "max": lambda x: x.max(0)}
PASSAGES = [[3], [4, 5, 6], [7, 8] * 5, [9, 3, 4] * 7]

needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="no GPU")


@pytest.fixture
def choice(tiny_model):
    return EmbeddingChoice(str(tiny_model))


@pytest.fixture
def leave_room():
    """Lets torch take only so many more bytes of the card."""

    def leave_room(size):
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + size) / torch.cuda.mem_get_info()[1])

    yield leave_room
    torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.mark.parametrize(
    ("architecture", "pooling"), [("xlm-roberta", "mean"), ("mpnet", "cls"), ("qwen3", "lasttoken"), ("bert", "max")]
)
def test_a_sharded_model_with_a_dense_layer_gives_each_passage_what_it_gets_alone(
    choice, tiny_model, tmp_path, architecture, pooling
):
    (tiny_model / "model.safetensors").unlink()
    config = transformers.AutoConfig.for_model(architecture, **SHAPE, num_key_value_heads=2, initializer_range=0.2)
    encoder = transformers.AutoModel.from_config(config).eval()
    encoder.save_pretrained(tiny_model, max_shard_size="40KB")
    (dense := tiny_model / "2_Dense").mkdir()
    weight = np.random.default_rng(0).normal(0, 0.2, (8, 32)).astype(np.float32)
    safetensors.numpy.save_file({"linear.weight": weight}, dense / "model.safetensors")
    (dense / "config.json").write_text(json.dumps({"in_features": 32, "out_features": 8, "bias": False}))
    modules = json.loads((tiny_model / "modules.json").read_text())
    modules.append({"type": "sentence_transformers.models.Dense", "path": "2_Dense"})
    (tiny_model / "modules.json").write_text(json.dumps(modules))

    embedder = Embedder(replace(choice, pooling=pooling), tmp_path, 1)
    alone = [encoder(torch.tensor([[1, *ids, 2]])).last_hidden_state[0].detach().numpy() for ids in PASSAGES]
    expected = unit(np.tanh(np.array([POOLED[pooling](tokens) for tokens in alone]) @ weight.T))
    assert embedder.recipe.dimensions == 8
    assert embedder.embed(PASSAGES) == pytest.approx(expected, abs=1e-4)


def test_half_precision_gives_the_vectors_of_the_processors_graph(choice, tiny_model, tmp_path):
    model = open_model(choice, tmp_path)
    lanes, way = pytorch.on_gpu(model, tmp_path, 1, DEVICE)
    vectors = lanes.embed([model.tokenizer.framed(ids) for ids in PASSAGES])
    assert way.endswith(", float16")
    assert (vectors * Embedder(replace(choice, precision="float"), tmp_path, 1).embed(PASSAGES)).sum(1).min() > 0.999


def test_threads_that_share_the_card_get_what_each_passage_gets_alone(choice, tmp_path):
    lanes, _ = pytorch.on_gpu(open_model(choice, tmp_path), tmp_path, 1, DEVICE)
    alone = np.vstack([lanes.embed([passage]) for passage in PASSAGES])
    calls = [np.random.default_rng(size).integers(len(PASSAGES), size=size) for size in range(1, 33)]
    with ThreadPoolExecutor(8) as threads:
        vectors = np.vstack(list(threads.map(lambda rows: lanes.embed([PASSAGES[row] for row in rows]), calls)))
    assert vectors == pytest.approx(alone[np.concatenate(calls)], abs=2e-3)


def test_a_model_that_overflows_in_float16_runs_in_another_type(choice, tiny_model, tmp_path):
    weights = safetensors.numpy.load_file(tiny_model / "model.safetensors")
    weights["encoder.layer.0.intermediate.dense.weight"] *= 1e6
    safetensors.numpy.save_file(weights, tiny_model / "model.safetensors")
    assert not pytorch.on_gpu(open_model(choice, tmp_path), tmp_path, 1, DEVICE)[1].endswith(", float16")


def test_a_batch_that_the_card_cannot_hold_is_halved(choice, tmp_path, monkeypatch):
    def cramped(network, batch):
        if len(batch.ids) > room:
            raise torch.OutOfMemoryError
        return launch(network, batch)

    lanes, _ = pytorch.on_gpu(open_model(replace(choice, precision="float"), tmp_path), tmp_path, 1, DEVICE)
    expected, launch, room = lanes.embed(PASSAGES), pytorch.Network._launch, 1
    monkeypatch.setattr(pytorch.Network, "_launch", cramped)
    assert lanes.embed(PASSAGES) == pytest.approx(expected, abs=1e-5)
    room = 0
    with pytest.raises(UnavailableError, match="memory"):
        lanes.embed(PASSAGES)


@needs_gpu
def test_a_card_with_little_room_gives_the_same_vectors(choice, tmp_path, leave_room):
    embedder, passages = Embedder(choice, tmp_path, 1, gpu=True), PASSAGES * 4000
    expected, refusals = embedder.embed(passages), torch.cuda.memory_stats()["num_ooms"]
    leave_room(2**24)
    assert embedder.embed(passages) == pytest.approx(expected, abs=2e-3)
    assert torch.cuda.memory_stats()["num_ooms"] > refusals


def test_missing_weights_are_not_made_up(choice, tiny_model, tmp_path):
    weights = safetensors.numpy.load_file(tiny_model / "model.safetensors")
    del weights["encoder.layer.1.output.dense.weight"]
    safetensors.numpy.save_file(weights, tiny_model / "model.safetensors")
    with pytest.raises(SetupError, match=r"no encoder\.layer\.1"):
        Embedder(replace(choice, pooling="max"), tmp_path, 1)
