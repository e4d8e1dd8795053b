import json
from dataclasses import replace

import numpy as np
import pytest
import tokenizers
from pydantic import ValidationError

from jobs.embedding.arithmetic import REFERENCE
from jobs.embedding.batching import unit
from jobs.embedding.download import MOST_DIMENSIONS, describe_model
from jobs.embedding.embedder import Embedder
from jobs.embedding.model import open_model
from jobs.passages import split
from jobs.sentences import find_sentences
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError
from schemas.results import EmbeddingRecipe
from schemas.settings import DEFAULT_EMBEDDING_MODEL, Settings
from store.passages import stored_vectors, write_vectors
from store.vectors import use_embedding
from tests.events import speech


@pytest.fixture
def choice(tiny_model, monkeypatch):
    """Each recipe would have its own trial of arithmetics, which takes a second."""
    monkeypatch.setattr("jobs.embedding.embedder.choose", lambda *_: REFERENCE)
    return EmbeddingChoice(str(tiny_model), "float")


def amend(path, **values):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | values))


def test_the_default_models_stored_vectors_stay_valid():
    assert describe_model(EmbeddingChoice(DEFAULT_EMBEDDING_MODEL), Settings().cache).recipe == "74051924ae49580a"


def test_only_what_changes_stored_vectors_changes_the_recipe(choice, tmp_path):
    def recipe(**values):
        return describe_model(replace(choice, **values), tmp_path).recipe

    assert recipe() == recipe(query_prefix="a ", precision="int8", pooling="cls", dimensions=32)
    changes = {"passage_prefix": "a ", "pooling": "mean", "dimensions": 8, "passage_tokens": 20}
    assert len({recipe(), *(recipe(**{name: value}) for name, value in changes.items())}) == 5


def test_the_models_own_prompts_are_the_prefixes_unless_others_are_set(choice, tiny_model, tmp_path):
    amend(tiny_model / "config_sentence_transformers.json", prompts={"query": "a ", "passage": "b c "})
    own = Embedder(choice, tmp_path, 1)
    bare = Embedder(replace(choice, query_prefix="", passage_prefix=""), tmp_path, 1)
    assert own.tokenizer.window == bare.tokenizer.window - 2
    assert own.embed_query("d") == pytest.approx(bare.embed_query("a d"), abs=1e-5)
    assert own.embed([own.tokenizer.encode("d")])[0] == pytest.approx(bare.embed_query("b c d"), abs=1e-5)
    assert own.embed_query("d") != pytest.approx(bare.embed_query("d"), abs=1e-5)


def test_fewer_dimensions_are_the_first_ones_at_unit_length(choice, tmp_path):
    whole, cut = (Embedder(replace(choice, dimensions=kept), tmp_path, 1) for kept in (None, 8))
    assert cut.embed_query("a b") == pytest.approx(unit(whole.embed_query("a b")[:8]), abs=1e-5)


def test_a_long_window_does_not_make_long_passages(choice, tiny_model, tmp_path):
    amend(tiny_model / "config.json", max_position_embeddings=32768)
    assert open_model(choice, tmp_path).tokenizer.window == 510
    assert open_model(replace(choice, passage_tokens=1024), tmp_path).tokenizer.window == 1022


@pytest.mark.parametrize("setting", [{"dimensions": 33}, {"passage_prefix": "a " * 9}, {"query_prefix": "a " * 30}])
def test_a_setting_that_the_model_cannot_meet_is_named(choice, tmp_path, setting):
    with pytest.raises(SetupError, match=f"embedding_{next(iter(setting))}"):
        Embedder(replace(choice, **setting), tmp_path, 1)


def test_more_dimensions_than_the_index_takes_are_refused(choice, tiny_model, tmp_path):
    amend(tiny_model / "config.json", hidden_size=4096)
    with pytest.raises(SetupError, match=r"embedding_dimensions.*4000"):
        describe_model(choice, tmp_path)
    assert describe_model(replace(choice, dimensions=2560), tmp_path).dimensions == 2560


@pytest.mark.parametrize("dimensions", [2560, MOST_DIMENSIONS])
def test_large_vectors_are_stored_and_indexed_beside_a_long_id(database, send, dimensions):
    random, recipe = np.random.default_rng(0), EmbeddingRecipe("large", "invented", dimensions)
    name, vector = random.bytes(100).hex(), random.normal(size=dimensions).astype(np.float16)
    assert send(speech(name)) == []
    use_embedding(database, recipe)
    write_vectors(database, recipe, {f"speech:{name}": {b"d" * 16: vector}})
    assert (stored_vectors(database, recipe, [b"d" * 16])[b"d" * 16] == vector).all()


def test_a_tokenizer_that_joins_spaces_to_words_is_given_each_passage_as_written(choice, tiny_model, tmp_path):
    text = "Tåget går. Bussen står still. Vi går hem. " * 9
    general = tokenizers.ByteLevelBPETokenizer()
    general.train_from_iterator([text], special_tokens=["<end>"], show_progress=False)
    general.post_processor = tokenizers.processors.TemplateProcessing("$A <end>", special_tokens=[("<end>", 0)])
    general.save(str(tiny_model / "tokenizer.json"))
    tokenizer = open_model(replace(choice, passage_prefix="Vi:"), tmp_path).tokenizer
    passages = split(text, find_sentences(text), tokenizer)
    assert 1 < len(passages) < 27
    for passage in passages:
        framed = tokenizer.framed(passage.token_ids)
        assert framed == general.encode(f"Vi:{passage.span.of(text)}").ids
        assert len(framed) <= 24


@pytest.mark.parametrize(
    "values", [{"embedding_tokenizer": "a/b"}, {"embedding_pooling": "cls", "embedding_url": "http://127.0.0.1:1"}]
)
def test_a_setting_that_would_do_nothing_is_refused(values):
    with pytest.raises(ValidationError, match=next(iter(values))):
        Settings(**values)
