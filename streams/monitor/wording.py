"""Times, as an alert says them."""

from datetime import datetime, timedelta


def moment(when: datetime) -> str:
    return f"{when.astimezone():%Y-%m-%d %H:%M %Z}"


def duration(length: timedelta) -> str:
    seconds = length.total_seconds()
    unit, size = next(((u, s) for u, s in (("days", 86_400), ("h", 3600), ("min", 60)) if seconds >= 2 * s), ("s", 1))
    return f"{seconds / size:.0f} {unit}"
