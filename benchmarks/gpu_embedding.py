"""Kvarn's torch path against sentence-transformers' default `encode`, on one device and from texts to vectors.

    python -m benchmarks.gpu_embedding [--random-weights] [PATH...]

It needs the gpu extra and sentence-transformers. A path is as for `benchmarks.embedding`. With none, the passages are
made of the probe's words. Kvarn is called as a worker calls it: by two threads, each with a batch of documents.
Each run takes the passages in another order, since a worker never meets the same batches twice.
"""

import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
import sentencepiece
import tokenizers
import torch
import transformers
import typer
from more_itertools import chunked
from sentence_transformers import SentenceTransformer

from benchmarks.embedding import sample
from jobs.embedding import pytorch
from jobs.embedding.batching import Floats
from jobs.embedding.layout import MODULES, POOLING, SENTENCEPIECE
from jobs.embedding.model import open_model
from jobs.embedding.tokenizer import Tokenizer
from schemas.embedding import EmbeddingChoice
from schemas.settings import load_settings

PASSAGES_PER_BATCH = 2048  # about 256 speeches
LANES, RUNS = 2, 3
ALONE = 100  # passages that are also embedded with no batch mates
DEFAULT_SHAPE = {"vocab_size": 250_037, "hidden_size": 384, "num_hidden_layers": 12, "intermediate_size": 1536}
PROBE = files("jobs.embedding").joinpath("probe.txt").read_text("utf-8")


def main(
    paths: Annotated[list[Path] | None, typer.Argument()] = None,
    passages: Annotated[int | None, typer.Option(help="Unset, 20,000 on a GPU and 200 without.")] = None,
    random_weights: Annotated[bool, typer.Option(help="The default model's shape, with no download.")] = False,
) -> None:
    settings, gpu, cpus = load_settings(), torch.cuda.is_available(), os.cpu_count() or 1
    if not gpu:
        typer.echo("There is no GPU, so both run on the processor. This says nothing of their speed on one.", err=True)
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch) if random_weights else settings.cache
        choice = EmbeddingChoice(str(random_model(cache / "model"))) if random_weights else settings.embedding
        model = open_model(replace(choice, url=None, tokenizer=None, pooling=None, dimensions=None), cache)
        lanes, way = pytorch.on_gpu(model, cache, cpus) if gpu else pytorch.on_processor(model, cpus)
        tokenizer, count = model.tokenizer, passages or (20_000 if gpu else 200)
        found = [text for path in paths or () for text in sample(path, tokenizer, count)]
        texts = random.Random(0).sample(found, min(count, len(found))) or made_up(tokenizer, count)

        def batch(texts: list[str]) -> Floats:
            return lanes.embed([tokenizer.framed(tokenizer.encode(text)) for text in texts])

        def in_lanes(texts: list[str]) -> Floats:
            with ThreadPoolExecutor(LANES) as pool:
                return np.vstack(list(pool.map(batch, chunked(texts, PASSAGES_PER_BATCH))))

        own_seconds, own = timed(in_lanes, texts)
        alone = np.vstack([batch([text]) for text in texts[:ALONE]])
        memory = torch.cuda.max_memory_reserved()
        del os.environ["TOKENIZERS_PARALLELISM"]  # Kvarn turns it off, which is not the peer's default
        peer = SentenceTransformer(str(model.folder), device="cuda" if gpu else "cpu")
        peer_seconds, theirs = timed(lambda texts: peer.encode(texts, prompt=tokenizer.prefix), texts)
    cosines = (own * theirs).sum(1) / np.linalg.norm(theirs, axis=1)
    figures = {
        "device": torch.cuda.get_device_name() if gpu else "cpu",
        "versions": {name: version(name) for name in ("torch", "transformers", "sentence-transformers")},
        "model": "random weights" if random_weights else choice.model,
        "way": way,
        "passages": len(texts),
        "tokens": sum(len(tokenizer.framed(tokenizer.encode(text))) for text in texts),
        "kvarn_per_second": round(len(texts) / own_seconds, 1),
        "sentence_transformers_per_second": round(len(texts) / peer_seconds, 1),
        "ratio": round(peer_seconds / own_seconds, 2),
        "lowest_cosine": round(float(cosines.min()), 5),
        "largest_change_by_batch": float(np.abs(own[:ALONE] - alone).max()),
        "kvarn_gpu_mebibytes": memory // 2**20,
    }
    print(json.dumps(figures))


def timed(embed: Callable[[list[str]], Floats], texts: list[str]) -> tuple[float, Floats]:
    """The median of the runs, of which the first also warms the kernels, and the vectors in the order of `texts`."""
    seconds = []
    for run in range(RUNS):
        order = np.random.default_rng(run).permutation(len(texts))
        started, vectors = time.perf_counter(), embed([texts[row] for row in order])
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), vectors[np.argsort(order)]


def made_up(tokenizer: Tokenizer, count: int) -> list[str]:
    """Passages of every length, most of them in the window's upper half."""
    chance = random.Random(0)
    sizes = {word: len(tokenizer.encode(word)) for word in PROBE.split() if len(word) < 12}
    words, texts = list(sizes), []
    for _ in range(count):
        text, left = [], chance.triangular(16, tokenizer.window, tokenizer.window)
        while (left := left - sizes[word := chance.choice(words)]) >= 0:
            text.append(word)
        texts.append(" ".join(text))
    return texts


def random_model(folder: Path) -> Path:
    """With a vocabulary that is learnt from the probe, in both of the forms that the default model has."""
    (folder / POOLING).parent.mkdir(parents=True)
    transformers.BertModel(transformers.BertConfig(**DEFAULT_SHAPE)).save_pretrained(folder)
    with (folder / SENTENCEPIECE).open("wb") as file:
        rules = {"vocab_size": 2000, "hard_vocab_limit": False, "normalization_rule_name": "identity", "minloglevel": 2}
        lines = iter(PROBE.splitlines() * 5)
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=lines, model_writer=file, **rules)
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE))
    scored = [(pieces.id_to_piece(id), pieces.get_score(id)) for id in range(3, len(pieces))]
    own = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    general = tokenizers.Tokenizer(tokenizers.models.Unigram(own + scored, unk_id=3))
    general.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    general.post_processor = tokenizers.processors.BertProcessing(("</s>", 2), ("<s>", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=general, pad_token="<pad>").save_pretrained(folder)
    modules = [
        {"name": kind, "path": path, "type": f"sentence_transformers.models.{kind}"}
        for kind, path in (("Transformer", ""), ("Pooling", "1_Pooling"))
    ]
    pooling = {"word_embedding_dimension": DEFAULT_SHAPE["hidden_size"], "pooling_mode_mean_tokens": True}
    for name, content in {
        MODULES: modules,
        POOLING: pooling,
        "sentence_bert_config.json": {"max_seq_length": 128},
    }.items():
        (folder / name).write_text(json.dumps(content))
    return folder


if __name__ == "__main__":
    typer.run(main)
