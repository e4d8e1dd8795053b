"""Formats an Excel number as its cell shows it. Digits are grouped by spaces, which is never a decimal sign."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

BUILT_IN = (
    {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 22: "yyyy-mm-dd hh:mm", 46: "[h]:mm"}
    | dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0")
    | dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00")
    | dict.fromkeys((14, 15, 16, 17), "yyyy-mm-dd")
    | dict.fromkeys((18, 19, 20, 21, 45), "hh:mm")
)
EPOCH = datetime.fromisoformat("1899-12-30")
DAYS_TO_1904 = 1462
LAST_DAY = 2_950_000
TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?P<code>.)'
)
DIGITS = re.compile(r"[0#?][0#?,]*(?:\.([0#?]*))?|General")
ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)


def as_shown(number: float, pattern: str, counts_from_1904: bool) -> str:
    pattern = pattern[:255].partition(";")[0]
    tokens = list(TOKEN.finditer(pattern))
    codes = "".join(token["code"] or "" for token in tokens)
    letters = set(codes.replace("General", "").lower())
    if "[h" in pattern.lower() and 0 <= number < LAST_DAY:
        return "{}:{:02}".format(*divmod(round(number * 24 * 60), 60))
    if letters & set("ydhms") and not letters & set("0#") and 0 <= number < LAST_DAY:
        moment = EPOCH + timedelta(days=DAYS_TO_1904 * counts_from_1904, seconds=round(number * 86400))
        if "h" not in letters:
            return f"{moment:%Y-%m-%d}"
        return f"{moment:%Y-%m-%d %H:%M}" if letters & set("yd") else f"{moment:%H:%M}"
    digits = DIGITS.search(codes)
    if not digits or letters & set("/@") or "E+" in codes:
        return f"{number:.15g}"
    positions = [position for position, token in enumerate(tokens) if token["code"]]
    before, after = tokens[: positions[digits.start()]], tokens[positions[digits.end() - 1] + 1 :]
    return _literal(before) + _digits(number * 100 if "%" in codes else number, digits) + _literal(after)


def _digits(number: float, digits: re.Match[str]) -> str:
    if digits[0] == "General":
        return f"{number:.15g}"
    decimals = digits[1] or ""
    rounded = Decimal(f"{number:.15g}").quantize(Decimal(10) ** -len(decimals), context=ROUNDING)
    units, _, fraction = format(rounded, ",f" if "," in digits[0] else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    units = units.replace(",", " ").zfill(digits[0].partition(".")[0].count("0"))
    return f"{units}.{fraction}" if fraction else units


def _literal(tokens: list[re.Match[str]]) -> str:
    return "".join(
        token["quoted"] or token["escaped"] or token["currency"] or (token["code"] or "").strip("0#?")
        for token in tokens
    )
