"""HTTP's Retry-After header, which model servers, feeds and the Riksdag all send."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")


def seconds_asked(header: str) -> float:
    """From a number or a date, and 0 if it is neither or past. It can be endless, so the caller sets a limit."""
    if seconds := SECONDS.fullmatch(header.strip()):
        return float(seconds[0])
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(header)) else 0
    except (ValueError, OverflowError):
        return 0
