"""Settings: `kvarn.toml`, overridden by `KVARN_*` variables."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, Field, IPvAnyNetwork, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from schemas.assistant import Chatting
from schemas.embedding import EmbeddingChoice, Pooling, Precision
from schemas.errors import BadInputError, SetupError, describe
from schemas.extraction import Extraction
from schemas.listening import Address, Origin, Public
from schemas.loopback import LOOPBACK
from schemas.models import ApiKey, BaseUrl, Casting, Model, Role, RoleName, base_url
from schemas.monitor import Monitoring
from schemas.nightly import Nightly
from schemas.own_files import own_text, parsed

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A role that names no model takes that of another.
FOLLOWS: dict[RoleName, RoleName] = {
    "reader": "summariser",
    "classifier": "reader",
    "writer": "summariser",
    "assistant": "summariser",
    "desk": "writer",
}


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser().resolve()
    except (OSError, RuntimeError):
        raise ValueError("leads to no folder: write the home folder as ~/, or give the whole path") from None


Folder = Annotated[Path, AfterValidator(_expanded)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KVARN_", env_ignore_empty=True, extra="forbid", frozen=True, hide_input_in_errors=True
    )

    home: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("kvarn"),
        description="Where the local stack keeps its data, logs and secrets.",
    )
    cache: Folder = Field(
        default_factory=lambda: platformdirs.user_cache_path("kvarn"),
        description="Where downloads are kept. Homes may share it.",
    )
    database_url: str | None = Field(
        None, repr=False, description="Your own Postgres with pgvector, as a libpq connection string."
    )
    database_reader_url: str | None = Field(
        None, repr=False, description="The read-only login for `kvarn sql`, where Kvarn may not create a role itself."
    )
    kafka_bootstrap: str | None = Field(None, description="Your own Kafka, as host:port.")
    topic_prefix: str = Field(
        "kvarn", pattern=r"^[A-Za-z0-9._-]+$", description="Topics are named PREFIX.speeches etc."
    )
    consumer_group: str = Field("kvarn", min_length=1, description="The Kafka consumer group of intake.")
    ray_address: str | None = Field(None, description="Your own Ray cluster, as host:port.")
    embedding_model: str = Field(DEFAULT_EMBEDDING_MODEL, description="A model's name on the hub, or a folder.")
    embedding_precision: Precision = Field(
        "auto", description="auto takes the fastest arithmetic that this processor computes faithfully."
    )
    embedding_query_prefix: str | None = Field(None, description="Put before each query. Unset, the model's own.")
    embedding_passage_prefix: str | None = Field(None, description="Put before each passage. Unset, the model's own.")
    embedding_pooling: Pooling | None = Field(None, description="mean, cls, lasttoken or max. Unset, the model's own.")
    embedding_dimensions: int | None = Field(None, ge=1, description="Keeps only this many of a vector's numbers.")
    embedding_passage_tokens: int | None = Field(
        None, ge=32, le=8192, description="The most tokens in a passage. Unset, the model's window, up to 512."
    )
    embedding_url: BaseUrl | None = Field(None, description="An embeddings endpoint, ending in /v1, with the model.")
    embedding_api_key: ApiKey | None = Field(None, repr=False, description="The key for embedding_url.")
    embedding_old_api_key: ApiKey | None = Field(
        None, repr=False, description="The key for an earlier embedding_url, whose vectors are still in use."
    )
    embedding_tokenizer: str | None = Field(
        None, description="With embedding_url, a name on the hub or a folder, whose tokenizer sizes the passages."
    )
    llm_url: str | None = Field(
        None, description="A language model's server, ending in /v1. Several are separated by commas."
    )
    llm_model: str | None = Field(None, description="The model's name. With no llm_url, Kvarn starts vLLM for it.")
    llm_api_key: ApiKey | None = Field(None, repr=False, description="The key for llm_url, and for no other server.")
    prompts: Folder | None = Field(None, description="A folder of prompts that replace Kvarn's: see `kvarn prompts`.")
    calculations: Folder | None = Field(None, description="A folder of your own calculations, for `kvarn ask`.")
    drop_folder: Folder | None = Field(None, description="Tender packs that are put here are read by themselves.")
    drop_quiet_seconds: float = Field(10, gt=0, description="How long a dropped pack must stay unchanged first.")
    feed_interval_seconds: int = Field(900, ge=1, le=30 * 86_400, description="The time between two polls of a feed.")
    riksdag_url: str = Field("https://data.riksdagen.se", description="Where every request for Riksdag data goes.")
    riksdag_rate: float = Field(2, ge=0.1, description="The most requests a second to the Riksdag.")
    riksdag_minutes: float = Field(30, gt=0, le=10_080, description="Minutes between rounds of following the Riksdag.")
    http_port: int | None = Field(None, ge=1, le=65535, description="The HTTP service's port. Unset, a free one.")
    http_host: Address = Field(LOOPBACK, description="Where it listens. Callers from other machines need a token.")
    http_origins: list[Origin] = Field([], description="Your own frontends, whose pages may call it from a browser.")
    trusted_proxies: list[IPvAnyNetwork] = Field(
        [], description="The proxies that add the client's address to X-Forwarded-For, for the public rate limit."
    )
    alert_urls: list[str] = Field([], repr=False, description="Where alerts are sent, as Apprise URLs.")
    expectations: Folder | None = Field(None, description="A folder of your own expectations, for `kvarn check`.")
    kafka: dict[str, str | int | bool] = Field(
        {}, repr=False, description="librdkafka settings for your own Kafka, such as TLS and SASL."
    )

    models: dict[str, Model] = Field({}, description="Language models with more settings than the three llm_ ones.")
    roles: dict[RoleName, Role] = Field({}, description="Which model plays each role, and how it is asked.")
    tenders: Extraction = Field(Extraction(), description="How requirements are found in tender packs.")
    chat: Chatting = Field(Chatting(), description="The assistant's character, its modes and its limits.")
    nightly: Nightly = Field(Nightly(), description="When the nightly run starts, its budget, and what it keeps.")
    monitor: Monitoring = Field(Monitoring(), description="What the monitor takes for trouble.")
    public: Public = Field(Public(), description="A port for a proxy, on which anyone may read these kinds.")
    file_prefixes: list[str] = Field([], description="The folders and URLs that an event's file may be fetched from.")

    @property
    def embedding(self) -> EmbeddingChoice:
        return EmbeddingChoice(*(getattr(self, f"embedding_{field.name}") for field in fields(EmbeddingChoice)))

    def casting(self, name: RoleName) -> Casting | None:
        """None where no model is set, and the built-in method is used."""
        role = self.roles.get(name, Role())
        if not role.model and name == "narrator":
            return None  # on another role's model it would hold up the answer
        if not role.model and name in FOLLOWS and (lead := self.casting(FOLLOWS[name])):
            return replace(lead, name=name, role=role)
        if not role.model and self.llm_model:
            urls = self.llm_url.split(",") if self.llm_url else []
            return Casting(name, role, Model(name=self.llm_model, urls=urls, api_key=self.llm_api_key), "llm_model")
        key = role.model or next(iter(self.models), None)
        return Casting(name, role, self.models[key], f"models.{key}") if key else None

    def castings(self) -> dict[RoleName, Casting]:
        """Every role or none, but the narrator only if a model is named for it."""
        return {name: casting for name in get_args(RoleName) if (casting := self.casting(name))}

    def models_in_use(self) -> dict[str, Model]:
        return {casting.label: casting.model for casting in self.castings().values()}

    def models_to_start(self) -> dict[str, Model]:
        """Those that play a role and have no server, by label."""
        return {label: model for label, model in self.models_in_use().items() if not model.urls}

    def replacing(self, values: dict[str, Any]) -> Self:
        """A copy with these plain values, which no variable overrides."""
        copy = self.model_copy()
        self.__pydantic_validator__.validate_python(dict(self) | values, self_instance=copy)
        return copy

    @field_validator("llm_url")
    @classmethod
    def _each_is_an_address(cls, urls: str | None) -> str | None:
        return urls and ",".join(base_url(url) for url in urls.split(",") if url.strip())

    @field_validator("embedding_url")
    @classmethod
    def _is_the_base(cls, url: str | None) -> str | None:
        return url and url.removesuffix("/embeddings")

    @field_validator("riksdag_url")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "@" in url or parts.query:
            raise ValueError("write the address as https://HOST, with no password or query")
        return parts._replace(path=parts.path.rstrip("/"), fragment="").geturl()

    @field_validator("embedding_tokenizer")
    @classmethod
    def _means_the_same_anywhere(cls, name: str | None) -> str | None:
        folder = os.path.expanduser(name or "")  # noqa: PTH111 (pathlib raises for ~name, and for a long name)
        return str(Path(folder).absolute()) if os.path.isdir(folder) else name  # noqa: PTH112

    @model_validator(mode="after")
    def _embedding_runs_in_one_place(self) -> Self:
        if self.embedding_url and self.embedding_pooling:
            raise ValueError("embedding_pooling has no effect with embedding_url, so set the pooling on that server")
        if self.embedding_tokenizer and not self.embedding_url:
            raise ValueError("embedding_tokenizer is for embedding_url, which is not set")
        return self

    @model_validator(mode="after")
    def _the_public_is_kept_apart(self) -> Self:
        if self.public.port and self.public.port == self.http_port:
            raise ValueError("public.port must be another than http_port, on which this machine needs no token")
        return self

    @model_validator(mode="after")
    def _each_role_has_one_model(self) -> Self:
        if self.llm_url and not self.llm_model:
            raise ValueError("llm_url is set, so llm_model (KVARN_LLM_MODEL) must name the model")
        for name in get_args(RoleName):
            key = self.roles.get(name, Role()).model
            must_choose = name == "summariser" and len(self.models) > 1 and not self.llm_model
            if (key or must_choose) and key not in self.models:
                raise ValueError(f"roles.{name}.model must be one of [models]: {', '.join(self.models) or 'none'}")
        return self

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        """The variables win over the file, whose values are passed to the constructor."""
        return sources["env_settings"], sources["init_settings"]


def hub_url() -> str:
    """Where models are downloaded from. vLLM reads the same variable."""
    return os.environ.get("HF_ENDPOINT") or "https://huggingface.co"


def settings_file() -> Path:
    """The file in `KVARN_CONFIG`, else the current folder's `kvarn.toml` if it has one, else the home's."""
    if named := os.environ.get("KVARN_CONFIG"):
        return Path(named).expanduser()
    if (here := Path("kvarn.toml").absolute()).exists():
        return here
    return Path(os.environ.get("KVARN_HOME") or platformdirs.user_data_path("kvarn")).expanduser() / "kvarn.toml"


def load_settings() -> Settings:
    path = settings_file()
    try:
        wanted = path.exists() or os.environ.get("KVARN_CONFIG")
        written = parsed(own_text(path)) if wanted else {}
        if isinstance(written.get("kafka"), dict):
            written["kafka"] = _dotted(written["kafka"])
        return Settings(**written)
    except BadInputError as error:
        raise SetupError(f"{path} {error}.") from None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise SetupError(f"Wrong setting in {path} or a KVARN_ variable. {describe(error)}") from None
    except SettingsError as error:
        raise SetupError(f"A KVARN_ variable is not valid JSON: {error}") from None


def _dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads an unquoted `sasl.username` as a nested table, and librdkafka wants the dotted name."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
