"""How Kvarn's work speaks to a person: through a command's own output, or in a service's log."""

from collections.abc import Callable

# Takes a line. One named `tell` adds it to those before, and one named `progress` replaces the last.
Tell = Callable[[str], None]
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
