"""Every error that Kvarn raises on purpose. Its type says whether trying again can help."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # every command imports this module
    from pydantic import ValidationError


class KvarnError(Exception):
    """The message names the file or setting, the cause, and what to do next."""


class BadInputError(KvarnError):
    """Terminal: this file, event, document or query fails the same way every time."""


class NotFoundError(BadInputError):
    """Nothing has this id or name."""


class ForbiddenError(BadInputError):
    """The caller's grant does not reach this far."""


class ExpiredError(BadInputError):
    """What was asked for is no longer kept."""


class TooLongError(BadInputError):
    """The request does not fit the model's window."""


class UnavailableError(KvarnError):
    """Transient: a server or model is out of reach, so work waits and uses up no attempts."""


class SetupError(KvarnError):
    """A setting or the installation is wrong, and stays wrong until someone changes it."""


def describe(error: "ValidationError") -> str:
    """The fields at fault and why, without their values."""
    faults = ((".".join(map(str, e["loc"])), e["msg"].removeprefix("Value error, ")) for e in error.errors()[:5])
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults)
