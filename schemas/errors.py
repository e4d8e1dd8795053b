"""Every error that Kvarn raises on purpose. Its type says whether trying again can help."""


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


class UnavailableError(KvarnError):
    """Transient: a server or model is out of reach, so work waits and uses up no attempts."""


class SetupError(KvarnError):
    """A setting or the installation is wrong, and stays wrong until someone changes it."""
