"""What a sentence-transformers folder and the settings say about a model, and what can run it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from jobs.embedding import has_torch
from schemas.embedding import EmbeddingChoice, Pooling
from schemas.errors import SetupError, describe

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"
CONFIG, MODULES, POOLING = "config.json", "modules.json", "1_Pooling/config.json"
READING = (CONFIG, "sentence_bert_config.json", "config_sentence_transformers.json", "tokenizer_config.json")
DENSE_CONFIG = re.compile(r"\d+_Dense/config\.json")
WEIGHT_FORMATS = (
    r"model\.safetensors",
    r"model-\d+-of-\d+\.safetensors|model\.safetensors\.index\.json",
    r"pytorch_model(-\d+-of-\d+)?\.bin(\.index\.json)?",
)
POOLING_FLAGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
PASSAGE_TOKENS = 512  # a longer passage blurs its vector, and is too long to show as a hit


class Reading(BaseModel, frozen=True):
    """How text is put before a model. `max_seq_length` counts the prefix and the model's own tokens too."""

    max_seq_length: int
    do_lower_case: bool = False
    default_prompt_name: str | None = None
    query_prefix: str
    passage_prefix: str
    vocab_size: int | None = None


class DenseLayer(BaseModel, frozen=True):
    """A layer after pooling."""

    path: str = Field(pattern=r"^\d+_Dense$")
    in_features: int
    out_features: int
    bias: bool = True
    activation_function: str = Field("torch.nn.Tanh", pattern=r"^torch\.nn\.[\w.]*\b(Identity|Tanh|ReLU|GELU|SiLU)$")
    use_residual: Literal[False] = False


class Layout(Reading, frozen=True):
    """The fields keep the names that they have in the model's files, so that a refusal points at the right line."""

    model_type: str
    hidden_size: int = Field(validation_alias=AliasChoices("hidden_size", "dim", "d_model", "n_embd"))
    modules: str = Field(pattern=r"^Transformer Pooling( Dense)*( Normalize)?$")
    pooling_mode: Pooling
    include_prompt: Literal[True] = True
    dense: list[DenseLayer]
    weights: list[str]
    auto_map: dict[str, Any] = {}

    @property
    def dimensions(self) -> int:
        return self.dense[-1].out_features if self.dense else self.hidden_size

    @field_validator("auto_map")
    @classmethod
    def _brings_no_code(cls, classes: dict[str, Any]) -> dict[str, Any]:
        if "AutoModel" in classes:
            raise ValueError("the model brings code of its own, which Kvarn never runs")
        return classes


class BertLayout(Layout, frozen=True):
    """A model that the OpenVINO graph can run."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"]
    position_embedding_type: Literal["absolute"] = "absolute"
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float
    pooling_mode: Literal["mean", "cls", "lasttoken"]
    dense: list[DenseLayer] = Field(max_length=0)
    weights: list[str] = Field(max_length=1)

    @field_validator("weights")
    @classmethod
    def _can_be_mapped(cls, names: list[str]) -> list[str]:
        if names != [WEIGHTS]:
            raise ValueError(f"there is no {WEIGHTS}")
        return names


def read_layout(choice: EmbeddingChoice, folder: Path, names: Collection[str] = ()) -> Layout:
    """`names` are the model's files, where not all have come yet."""
    names = names or [path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("*_Dense/*"))]
    with _refusals(choice):
        settings = _reading(choice, folder) | _modules(choice, folder, names)
        layout = Layout(**settings)
    try:
        return BertLayout(**settings)
    except ValidationError as error:
        if has_torch():
            return layout
        raise SetupError(
            f"{choice.label} runs on torch, which is not installed. Install Kvarn's gpu extra (it needs no GPU) on "
            f"every machine: pip install -e '.[gpu]'. What keeps it from running without: {describe(error)}"
        ) from None


def read_reading(choice: EmbeddingChoice, folder: Path | None) -> Reading:
    with _refusals(choice):
        return Reading(**_reading(choice, folder))


def weight_files(names: Collection[str], folder: str = "") -> list[str]:
    """Those of the best format that there is."""
    for pattern in WEIGHT_FORMATS:
        if found := sorted(name for name in names if re.fullmatch(f"{folder}({pattern})", name)):
            return found
    raise FileNotFoundError(f"there is no {folder}{WEIGHTS}")


def unusable(choice: EmbeddingChoice, cause: str) -> SetupError:
    cure = f"Name one with a {TOKENIZER}" if choice.url else "Choose another model, or serve it and set embedding_url"
    return SetupError(f"{choice.label} cannot be used. {cause.rstrip('.')}. {cure}.")


@contextmanager
def _refusals(choice: EmbeddingChoice) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise unusable(choice, describe(error)) from None
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise unusable(choice, f"Its settings cannot be read: {error}") from error


def _reading(choice: EmbeddingChoice, folder: Path | None) -> dict[str, Any]:
    found: list[Any] = [_json(folder / name) if folder and (folder / name).exists() else {} for name in READING]
    config, sentence, prompting, tokenizer = found
    wanted = choice.passage_tokens or PASSAGE_TOKENS
    own = sentence.get("max_seq_length") or tokenizer.get("model_max_length", wanted)
    prompts, default = prompting.get("prompts") or {}, prompting.get("default_prompt_name")

    def prefix(chosen: str | None, *names: str) -> str:
        return next(filter(None, map(prompts.get, (*names, default))), "") if chosen is None else chosen

    return {
        **config,
        "max_seq_length": min(wanted, own, config.get("max_position_embeddings", wanted)),
        "do_lower_case": sentence.get("do_lower_case", False),
        "default_prompt_name": default,
        "query_prefix": prefix(choice.query_prefix, "query"),
        "passage_prefix": prefix(choice.passage_prefix, "document", "passage", "corpus"),
    }


def _modules(choice: EmbeddingChoice, folder: Path, names: Collection[str]) -> dict[str, Any]:
    modules, pooling = _json(folder / MODULES), _json(folder / POOLING)
    kinds = [re.sub(r"^sentence_transformers\.(\w+\.)*", "", module["type"]) for module in modules]
    flags = [name.removeprefix("pooling_mode_") for name in pooling if "pooling_mode_" in name and pooling[name]]
    paths = [module.get("path", "") for module, kind in zip(modules, kinds, strict=True) if kind == "Dense"]
    mode = pooling.get("pooling_mode") or "+".join(POOLING_FLAGS.get(flag, flag) for flag in flags)
    return {
        "modules": " ".join(kinds),
        "pooling_mode": choice.pooling or mode,
        "include_prompt": pooling.get("include_prompt", True),
        "dense": [{**_json(folder / path / CONFIG), "path": path} for path in paths],
        "weights": [name for path in ["", *paths] for name in weight_files(names, path and f"{re.escape(path)}/")],
    }


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
