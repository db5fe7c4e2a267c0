"""Showing a number or a date as a spreadsheet's format code (ECMA-376, 18.8.31) does, in English."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

from babel.dates import format_datetime
from babel.numbers import format_decimal

BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
    18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)", 45: "mm:ss",
}  # fmt: skip
"""Codes that a file gives by number. Those that depend on the reader's country are left out."""

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|AM/PM|General|[0#?][0#?,.]*|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_DATE_FIELDS = {"ddd": "EEE", "dddd": "EEEE", "am/pm": "a"}


def plainly(value: object) -> str:
    """Return a value as a cell without a format shows it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency, and after a hyphen its country.
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # Colours and padding.
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _date(value: datetime.date | datetime.time, tokens: list[str]) -> str:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1900, 1, 1), value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    codes = [token.lower() for token in tokens]
    fields = [place for place, code in enumerate(codes) if code[0] in "ymdhs" or code == "am/pm"]
    shown = list(map(_literal, tokens))
    for number, place in enumerate(fields):
        code = codes[place]
        after_hours = number > 0 and codes[fields[number - 1]][0] == "h"
        before_seconds = number + 1 < len(fields) and codes[fields[number + 1]][0] == "s"
        is_month = code[0] == "m" and not (after_hours or before_seconds)
        if is_month or (code[0] == "h" and "am/pm" not in codes):
            code = code.upper()
        shown[place] = format_datetime(value, _DATE_FIELDS.get(code, code), locale="en")
    return "".join(shown)


def _number(value: float, tokens: list[str]) -> str:
    places = [place for place, token in enumerate(tokens) if token[0] in "0#?"]
    shown = [plainly(abs(value)) if token.lower() == "general" else _literal(token) for token in tokens]
    if len(places) > 1 and value.is_integer() and all(set(tokens[place]) <= set("0#") for place in places):
        if "/" in tokens or "E" in tokens:
            return plainly(abs(value))
        digits = str(int(abs(value))).zfill(sum(tokens[place].count("0") for place in places))
        for place in places[:0:-1]:  # Such as a telephone number, filled from the right.
            shown[place] = digits[-len(tokens[place]) :]
            digits = digits[: -len(tokens[place])]
        shown[places[0]] = digits
    elif len(places) > 1 or (places and tokens[places[0]].endswith(",")):  # Fractions, powers of ten and thousands.
        return plainly(abs(value))
    elif places:
        with localcontext(rounding=ROUND_HALF_UP):
            amount = Decimal(plainly(abs(value))) * 100 ** tokens.count("%")
            shown[places[0]] = format_decimal(amount, tokens[places[0]].replace("?", "#"), locale="en")
    return "".join(shown).strip()


def formatted(value: object, code: str) -> str:
    """A code that is beyond us leaves the value plain."""
    sections: list[list[str]] = [[]]  # For positive numbers, negative ones and zero.
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if isinstance(value, bool) or "@" in sections[0] or re.search(r"\[([<>=]|[hms]+\])", code):
        return plainly(value)
    try:
        if isinstance(value, datetime.date | datetime.time):
            return _date(value, sections[0])
        if isinstance(value, int | float):
            section = 1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0
            sign = "-" if value < 0 and section == 0 else ""
            return sign + _number(float(value), sections[section])
    except (ValueError, KeyError, ArithmeticError):
        return plainly(value)
    return plainly(value)
