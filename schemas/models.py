"""The settings of language models: where each runs, and which role it plays."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field

RoleName = Literal["summariser", "reader", "classifier", "writer", "assistant", "desk", "narrator"]
Format = Literal["schema", "json", "yaml"]


def base_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write the address as http://HOST:PORT/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError("an address is shown in messages, so give the key in a setting of its own")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1").geturl()


def _sendable(key: str) -> str:
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise ValueError("holds a character that no key has")
    return key.strip()


BaseUrl = Annotated[str, AfterValidator(base_url)]
ApiKey = Annotated[str, AfterValidator(_sendable)]


class Vllm(BaseModel, extra="forbid", frozen=True):
    """How Kvarn starts a model that has no `urls`."""

    gpus: int = Field(1, ge=1, description="Cards for one replica. More than one splits the model between them.")
    gpu_memory: float = Field(0.85, ge=0.05, le=1, description="The share of each card that a replica takes.")
    replicas: int | None = Field(None, ge=1, description="The most to run. Unset, as many as the cards have room for.")
    quantization: str | None = Field(None, description="Such as fp8. A model that is stored quantised needs none.")
    context_tokens: int = Field(8192, ge=1024, description="The window. A smaller one leaves room for more requests.")
    arguments: list[str] = Field([], description="More arguments for `vllm serve`.")
    executable: str | None = Field(None, description="A vllm that the nodes have. Unset, Kvarn installs its own.")


class Model(BaseModel, extra="forbid", frozen=True, hide_input_in_errors=True):
    name: str = Field(min_length=1, description="As its servers know it, or as the hub does.")
    urls: list[BaseUrl] = Field([], description="Servers that all have it. With none, Kvarn starts vLLM.")
    api_key: ApiKey | None = Field(None, repr=False)
    slots: int | None = Field(None, ge=1, le=4096, description="Requests in flight to each server, from each node.")
    timeout: float = Field(600, gt=0, description="Seconds to wait for one reply.")
    vllm: Vllm = Vllm()


class Role(BaseModel, extra="forbid", frozen=True):
    """All of it but `model` is part of the recipe."""

    model: str | None = Field(None, description="A key of [models]. Unset, llm_model or the only model there is.")
    format: Format = Field("schema", description="json or yaml for a server that cannot hold a reply to a schema.")
    temperature: float = Field(0.2, ge=0)
    seed: int = 0
    max_tokens: int = Field(1200, ge=16)
    part_characters: int = Field(8000, ge=200, description="A longer document is read in parts.")
    parameters: dict[str, Any] = Field({}, description="More fields for each request.")
    omit: list[str] = Field([], description="Fields that the server refuses, such as temperature.")


@dataclass(frozen=True)
class Casting:
    """A role, and the model that plays it. `label` says where in the settings that model stands."""

    name: RoleName
    role: Role
    model: Model
    label: str

    @property
    def recipe_parts(self) -> tuple[str, dict[str, Any]]:
        """Which model is asked and how, but not where it runs."""
        return self.model.name, self.role.model_dump(exclude={"model"})
