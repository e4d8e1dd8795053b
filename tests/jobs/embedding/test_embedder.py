import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

from jobs.embedding import arithmetic
from jobs.embedding.batching import Lanes, pad, unit
from jobs.embedding.cpu import OFTEN, AdaptingRunner, agree
from jobs.embedding.download import describe_model, fetch_model
from jobs.embedding.embedder import Embedder
from jobs.embedding.graph import ANY_SHAPE
from jobs.embedding.model import open_model
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError
from schemas.settings import DEFAULT_EMBEDDING_MODEL, Settings
from tests.eventually import eventually

CACHE, DEFAULT = Settings().cache, EmbeddingChoice(DEFAULT_EMBEDDING_MODEL)
TEXTS = [
    "ja",
    "Tågen står stilla när det snöar.",
    "Sjukvården behöver fler händer, och de som redan arbetar där behöver tid att vila mellan passen.",
    "Bonden får mindre betalt för mjölken än förra året, samtidigt som diesel och foder har blivit dyrare. " * 4,
    "The harbour will be closed for repairs until the end of May.",
    "Teachers say that smaller classes matter more than new screens, and most parents agree with them.",
    "台風が近づいているため、明日の試合は中止になった。",
    "Ytan är 12 m² och kostar ½ miljon – ”ﬁnt” 🙂",
]


@pytest.fixture(scope="module")
def model():
    return open_model(DEFAULT, CACHE)


@pytest.fixture(scope="module")
def embedder():
    return Embedder(DEFAULT, CACHE, cpus=2)


def textbook_bert(weights, ids, layers, heads):
    """Each token's vector, in plain NumPy, with no padding and no batch."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    x = norm(sum(weights[f"embeddings.{name}_embeddings.weight"][row] for name, row in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{index}" for index in range(layers)):
        q, k, v = (
            np.stack(np.split(dense(x, f"{layer}.attention.self.{part}"), heads, 1))
            for part in ("query", "key", "value")
        )
        scores = np.exp(q @ k.transpose(0, 2, 1) / math.sqrt(q.shape[2]))
        attended = np.hstack(scores / scores.sum(2, keepdims=True) @ v)
        x = norm(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x


@pytest.fixture(scope="module")
def expected(model):
    """Ids from the model's own tokenizer.json, and vectors from the textbook."""
    folder = fetch_model(DEFAULT, CACHE)
    ids = [
        [token for token, real in zip(text.ids, text.attention_mask, strict=True) if real]
        for text in tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(TEXTS)
    ]
    return ids, unit(np.array([textbook_bert(model.weights, row, 12, 12).mean(0) for row in ids]))


def test_ids_are_those_of_the_models_own_tokenizer(model, expected):
    assert [model.tokenizer.framed(model.tokenizer.encode(text)) for text in TEXTS] == expected[0]


@pytest.mark.parametrize("way", arithmetic.candidates(), ids=" ".join)
def test_each_arithmetic_is_faithful_whatever_a_passage_is_batched_with(model, expected, way):
    ids, reference = expected
    lanes = Lanes(arithmetic.start(model, way, CACHE, cpus=1), "mean", 1, way.shapes)
    alone = np.vstack([lanes.embed([row]) for row in ids])
    together = lanes.embed(ids + [[0, *row[-2:0:-1], 2] for row in ids] * 2)[: len(ids)]
    cosines = (alone * reference).sum(1)
    assert cosines.mean() >= (0.99999 if way == arithmetic.REFERENCE else 0.999)
    assert cosines.min() >= 0.99
    assert (alone * together).sum(1).min() >= 0.99999


@pytest.mark.parametrize("way", [way for way in arithmetic.candidates() if way.shapes.packed], ids=" ".join)
def test_the_graph_for_full_batches_gives_the_vectors_of_the_general_one(model, expected, way):
    shallow = replace(model, layout=model.layout.model_copy(update={"num_hidden_layers": 2}))
    general, fixed = (arithmetic.start(shallow, way, CACHE, 1, shape) for shape in (ANY_SHAPE, (1, 512)))
    batch = pad(expected[0] * 2, "mean", way.shapes)
    assert agree(general(batch), fixed(batch))


@pytest.mark.parametrize(("vector", "used"), [([1.0, 1.0], True), ([1.0, 1.001], False)])
def test_a_graph_of_fixed_shape_is_used_only_if_it_changes_no_vector(vector, used):
    runner = AdaptingRunner(lambda shape: lambda _: np.array([[1.0, 1.0] if shape == ANY_SHAPE else vector]), set())
    runner._compile((1, 512), pad([[1, 2]], "mean"))
    assert bool(runner._fixed) == used


def test_threads_get_their_own_unit_vectors(embedder, expected):
    ids = [embedder.tokenizer.encode(text) for text in TEXTS]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda start: embedder.embed(ids[start:]), range(6)))
    for start, vectors in enumerate(results):
        assert vectors.dtype == np.float32
        assert (vectors * expected[1][start:]).sum(1) == pytest.approx(1, abs=0.01)


def test_no_passages_give_no_vectors(embedder):
    assert embedder.embed([]).shape == (0, 384)


def test_a_passage_is_never_cut_to_fit(embedder):
    with pytest.raises(ValueError, match="window"):
        embedder.embed([[5] * (embedder.tokenizer.window + 1)])


def test_the_end_of_a_long_query_counts(embedder):
    start, end = "Tågen står stilla när det snöar. " * 20, "Sjuksköterskor vill ha högre lön. " * 20
    nurses = embedder.embed_query("nurses' pay")
    assert embedder.embed_query(start + end) @ nurses > embedder.embed_query(start) @ nurses + 0.2


def test_an_empty_query_has_a_unit_vector(embedder):
    assert np.linalg.norm(embedder.embed_query("")) == pytest.approx(1)


def test_a_warm_start_repeats_neither_trial_nor_calibration(embedder, monkeypatch):
    monkeypatch.delattr(arithmetic, "_trials")
    monkeypatch.delattr(arithmetic, "calibrate")
    assert Embedder(DEFAULT, CACHE, cpus=1).way == embedder.way


def test_openvinos_telemetry_is_never_loaded():
    code = "import sys, jobs.embedding.embedder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "openvino" in loaded
    assert not [name for name in loaded if "telemetry" in name]


def test_another_bert_with_cls_pooling_works_from_a_folder(tiny_model, tmp_path):
    embedder = Embedder(EmbeddingChoice(str(tiny_model), "float"), tmp_path / "cache", cpus=1)
    weights = safetensors.numpy.load_file(tiny_model / "model.safetensors")
    expected = unit(textbook_bert(weights, [1, 4, 3, 5, 2], layers=2, heads=4)[0])
    assert (embedder.recipe.dimensions, embedder.tokenizer.window) == (32, 22)
    assert embedder.embed_query("b a c") @ expected > 0.999


def test_a_frequent_length_of_query_gets_its_own_graph_and_the_same_vector(tiny_model, tmp_path):
    embedder = Embedder(EmbeddingChoice(str(tiny_model), "float"), tmp_path / "cache", cpus=1, for_queries=True)
    first, *_ = [embedder.embed_query("b a c") for _ in range(OFTEN)]
    eventually(lambda: list(embedder._engine._forward._fixed) == [(1, 8)])
    assert embedder.embed_query("b a c") == pytest.approx(first, abs=1e-5)


def test_the_recipe_follows_weights_and_settings_but_not_the_path(tiny_model, tmp_path):
    def recipe():
        return describe_model(EmbeddingChoice(str(folder)), tmp_path / "cache").recipe

    folder = tiny_model
    recipes = [recipe()]
    folder = folder.rename(tmp_path / "moved")
    assert recipe() == recipes[0]
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": "mean"}))
    recipes.append(recipe())
    (folder / "model.safetensors").write_bytes(b"other weights")
    assert len({*recipes, recipe()}) == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", '{"model_type": "mpnet", "hidden_size": 32}', "gpu extra.*model_type"),
        ("config.json", '{"auto_map": {"AutoModel": "own.Model"}}', "code of its own"),
        ("config.json", "[]", "settings cannot be read"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pooling_mode"),
        ("modules.json", '[{"type": "sentence_transformers.models.LSTM"}]', "modules"),
        ("modules.json", None, "modules.json"),
        ("model.safetensors", None, "no model.safetensors"),
        ("model.safetensors", "version https://git-lfs", "cannot be read"),
        ("model.safetensors", "\x02\0\0\0\0\0\0\0{}", "cannot be read"),
        ("tokenizer.json", "{", "cannot be read"),
    ],
)
def test_an_unusable_model_is_refused_with_the_cause(tiny_model, tmp_path, without_torch, name, content, cause):
    (tiny_model / name).unlink()
    if content:
        (tiny_model / name).write_text(content)
    with pytest.raises(SetupError, match=f"embedding_model.*{cause}"):
        Embedder(EmbeddingChoice(str(tiny_model), "auto"), tmp_path / "cache", cpus=1)
