"""The settings of requirement extraction."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, field_validator

ALWAYS_READ = ("paranoid", "coverage", "backwards")
BUILTIN_READERS = ("wording", "structure", "meaning", "figures", "context")

Label = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^\w[\w -]{0,39}$")]


class Extraction(BaseModel, extra="forbid", frozen=True):
    seed: int = Field(0, description="Decides the order in which each replica gets the categories.")
    directives: dict[Label, str] = Field({}, max_length=20, description="Change, add or (with no text) drop a replica.")
    categories: dict[Label, str] = Field({}, max_length=50, description="Names and descriptions. Unset, Kvarn's.")
    documents_at_once: int = Field(30, ge=1, description="Files that a model reads at one time, from each node.")
    windows_at_once: int = Field(10, ge=1, description="Windows of each file that are read at one time.")

    @field_validator("directives")
    @classmethod
    def _three_always_read(cls, directives: dict[str, str]) -> dict[str, str]:
        for name, directive in directives.items():
            if name in ALWAYS_READ and not directive.strip():
                raise ValueError(f"{name} cannot be dropped: {', '.join(ALWAYS_READ)} always read")
            if name in BUILTIN_READERS:
                raise ValueError(f"{name} is a built-in reader's name: choose another")
        return directives
