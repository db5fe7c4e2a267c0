"""Noticing that the two sides of a pair give different numbers.

They do if each side has a number in digits that nothing on the other side accounts for. A number that only one side has
proves nothing, since the other may spell it. Where a reading is open, as in 1,234, every reading counts.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, product
from math import floor, log10
from typing import NamedTuple

from icu4py.messageformat import MessageFormat

from bitextkit.text.normalize import matching_key, without_accents
from bitextkit.text.scripts import HAN, MYANMAR, THAI_AND_LAO

DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[0-9]+(?:(?:[.,'’٫٬،၊] ?(?=[0-9]{3}\b)|[.,'’٫٬،]|\s(?=[0-9]{3}(?![0-9])))[0-9]+)*")
_GROUP = re.compile("[0-9]+")
_MOST_DIGITS = 18  # Longer runs of digits are compared as text.
_MOST_NUMBERS = 50  # A side with more is a table, and comparing each with each would take long.
_UNSPACED = re.compile(f"[{HAN}{MYANMAR}{THAI_AND_LAO}\u1780-\u17ff]")
# Myanmar's letter wa looks like its zero, and is often typed for it.
_WA_FOR_ZERO = re.compile(r"(?<=[၀-၉])(?: ?[,.]? ?ဝ(?![\u102b-\u103e]))+")
_BLANK_IN_NUMBER = re.compile(r"(?<=\d) (?=\d|[.,] \d)|(?<=\d [.,]) (?=\d)")
_UNIT = re.compile(r" ?([^\W\d]+|%)")

_POWERS = dict.fromkeys("千천", 10**3) | dict.fromkeys("万萬만", 10**4) | dict.fromkeys("億亿억", 10**8)
_SIGNS = "".join(_POWERS)
_IN_MYRIADS = re.compile(f"(?<![0-9.,])(?:[0-9]{{1,4}}[{_SIGNS}]{{1,2}}){{1,4}}[0-9]{{0,4}}(?![0-9])")
# Words and units that shift a number by a place or two: 2.5 million is 25 lakh, and 5 cm is 50 mm.
_SCALE = re.compile(
    rf"[mb]il[liyj]|trill|lakh|crore|thousand|hundred|cent|мил|млн|млрд|[{_SIGNS}百兆]|लाख|करोड|লাখ|কোটি|لاکھ|کروڑ|သိန်း|သောင်း"
    r"|သန်း|ล้าน|แสน|หมื่น|[0-9] ?(?:m|mn|bn|k|[cd][lm]|ha)\b"
)

_SPELLING_LANGUAGES = """am ar cs de el en es fa fil fr he hi hu hy id it ja kk km ko my ne nl pl pt ro ru sv sw ta th
    tr uk vi zh""".split()
_LARGEST_SPELT = 100
_MONTHS = "january february march april may june july august september october november december".split()
_OTHER_SPELLINGS = {2: ["both", "twice", "couple", "两"], 12: ["dozen", "noon", "midnight"]}

# How far the years of the Buddhist, Persian and Burmese calendars lie from the Gregorian.
_CALENDAR_GAPS = (543, 621, 622, 638, 639)
# The same for the Ethiopian, Vikram, Minguo, Showa, Heisei and Reiwa years, which count only where an era is named.
_ERA_GAPS = (7, 8, 56, 57, 1911, 1925, 1988, 2018)
_ERA = re.compile(r"民國|民国|昭和|平成|令和|ዓ[./]ም|वि\. ?सं|संवत")
_CLOCK_FROM_DAWN = re.compile(r"\bsaa [0-9]|[0-9] ?ሰ[ዓአ]ት")  # Swahili and Amharic count the hours from six.
_CLOCK = re.compile(r"[0-9] ?(?:[ap]\.?m\b|h\b|h ?[0-9]|uhr|heure|:[0-9]|[時时点시])|o'clock")

# The names of a unit, and its size in metric units, whatever their prefix.
_UNITS = {
    "miles?|mi|mph|millas?|milles?|meilen?|milya": [1.609],
    "nautical|knots?": [1.852],
    "f[eo][eo]t|ft|pieds?|pies|fuss": [3.048],
    'inch|inches|(?<=[0-9])"|pouces?|pulgadas?|zoll': [2.54],
    "yards?|yds?": [9.144],
    "pounds?|lbs?|livres?|libras?": [4.536],
    "ounces?|oz": [2.835, 2.957],
    "stones?": [6.35],
    "gallons?|gal": [3.785, 4.546],
    "pints?|quarts?|cups?": [4.732, 5.683, 9.464, 2.366],
    "acres?": [4.047],
    "square|sq": [2.59, 9.29, 8.361],
    "psi": [6.895],
    "hp|horsepower": [7.457],
    "hours?|minutes?|min|h": [6.0],
}
_FACTORS = [(re.compile(f"(?<![a-z])(?:{names})(?![a-z])"), factors) for names, factors in _UNITS.items()]
_FEET_AND_INCHES = re.compile(r"\b([0-9])[- ]?(?:foot|feet|ft|')[- ]?([0-9]{1,2})\b")
_DEGREES = re.compile(r"°|degr|grad|fahrenheit|celsius|[0-9] ?[fc]\b")
_CURRENCY = re.compile(r"[$¢-¥₠-₿]|\b(?:usd|eur|gbp|php|inr|pkr|mmk|cny|jpy|chf)\b")
_CONVERSION_ERROR = 0.03


class _Number(NamedTuple):
    digits: str
    """Without separators, and without the zeros at either end."""
    groups: list[str]
    """Its runs of digits, without leading zeros. They may be numbers in their own right, as in a date."""
    values: list[float]
    """Its readings."""
    unit: str
    """The word after it."""


class _Side(NamedTuple):
    text: str
    numbers: list[_Number]


def _number(match: re.Match[str]) -> _Number:
    groups = _GROUP.findall(match[0])
    digits = "".join(groups)
    values = []
    if len(digits) <= _MOST_DIGITS:
        if len(groups) == 1 or len(groups[-1]) == 3:
            values.append(float(digits))
        if len(groups) > 1:
            values.append(float(digits) / 10 ** len(groups[-1]))
    unit = _UNIT.match(match.string, match.end())
    return _Number(digits.strip("0"), [group.lstrip("0") for group in groups], values, unit[1] if unit else "")


def _added_up(match: re.Match[str]) -> str:
    """Write 1万2500 and 1万2千 in digits alone."""
    total = below_myriad = 0
    for digits, sign in re.findall(f"([0-9]*)([{_SIGNS}]?)", match[0]):
        power = _POWERS.get(sign, 1)
        if power < 10_000:
            below_myriad += int(digits or 0) * power
        else:
            total += (below_myriad + int(digits or 0)) * power
            below_myriad = 0
    return str(total + below_myriad)


def _side(text: str) -> _Side:
    key = _IN_MYRIADS.sub(_added_up, " ".join(map(matching_key, text.split())))
    key = _FEET_AND_INCHES.sub(lambda height: f"{height[0]} = {int(height[1]) + int(height[2]) / 12:.2f} ft ", key)
    return _Side(key, list(map(_number, _NUMBER.finditer(key))))


@cache
def _spellers() -> list[MessageFormat]:
    spellers = [MessageFormat("{n,spellout}", language) for language in _SPELLING_LANGUAGES]
    return [*spellers, MessageFormat("{n,spellout,%spellout-ordinal}", "en")]


def _letters_only(text: str) -> str:
    """Return the words with a blank before and after each."""
    runs = groupby(without_accents(text), lambda character: unicodedata.category(character)[0] in "LM")
    return " ".join(["", *("".join(run) for is_word, run in runs if is_word), ""])


@cache
def _spellings(value: int) -> set[str]:
    words = [speller.format({"n": value}) for speller in _spellers()]
    # Two letters, such as the Turkish "on", are a word in too many languages.
    words = [word for word in words if len(word) > 2 or not word.isascii()]
    words += _OTHER_SPELLINGS.get(value, [])
    if 1 <= value <= len(_MONTHS):
        words += [_MONTHS[value - 1], _MONTHS[value - 1][:3]]
    keys = (_letters_only(" ".join(map(matching_key, word.split()))) for word in words)
    return {key.strip() if _UNSPACED.search(key) else key for key in keys}


def _is_spelt(number: _Number, words: str) -> bool:
    leading = {number.groups[0]}
    if max(number.values, default=0) >= 1000:  # "two million"
        leading.add(number.digits)
    small = {int(digits) for digits in leading if 0 < len(digits) <= 3}
    return any(spelling in words for value in small if value <= _LARGEST_SPELT for spelling in _spellings(value))


def _same_time(first: float, second: float, both_texts: str) -> bool:
    """Whether they are one hour on two clocks, or one year written in two ways."""
    low, high = sorted((first, second))
    if high <= 24 and _CLOCK_FROM_DAWN.search(both_texts):
        return (high - low) % 6 == 0
    if high <= 24:
        return high - low == 12 and bool(_CLOCK.search(both_texts))
    if not 1000 <= high <= 2700:
        return False
    if low < 100 and low in (high % 100, high // 100 + (high % 100 == 0)):  # The 90s; the 1800s as the 19th century.
        return True
    is_hijri = 1300 <= low <= 1500 and abs(low * 0.970229 + 621.57 - high) <= 1
    return is_hijri or high - low in _CALENDAR_GAPS or (high - low in _ERA_GAPS and bool(_ERA.search(both_texts)))


def _is_near(exact: float, rounded: float) -> bool:
    """Whether `rounded` may stand for `exact`, in a unit with any prefix."""
    if exact <= 0 or rounded <= 0:
        return False
    exact *= 10 ** round(log10(rounded / exact))
    significant = f"{rounded:f}".replace(".", "").strip("0")
    last_place = 10.0 ** (floor(log10(rounded)) - len(significant) + 1)
    return abs(exact - rounded) <= max(_CONVERSION_ERROR * exact, 0.7 * last_place)


def _converted(value: float, text: str) -> Iterator[float]:
    """Yield what a value comes to in metric units, for each unit that the text names."""
    for names, factors in _FACTORS:
        if names.search(text):
            yield from (value * factor for factor in factors)


def _same_temperature(fahrenheit: float, celsius: float) -> bool:
    """Signs are not read, and a difference of temperatures has no offset."""
    readings = abs(fahrenheit - 32), fahrenheit + 32, fahrenheit
    return any(abs(reading / 1.8 - celsius) <= max(1, _CONVERSION_ERROR * celsius) for reading in readings)


def _equivalent(value: float, text: str, other_value: float, other_text: str) -> bool:
    both_texts = f"{text} {other_text}"
    return (
        _same_time(value, other_value, both_texts)
        or any(_is_near(metric, other_value) for metric in _converted(value, text))
        or any(_is_near(metric, value) for metric in _converted(other_value, other_text))
        or (
            bool(_DEGREES.search(both_texts))
            and (_same_temperature(value, other_value) or _same_temperature(other_value, value))
        )
    )


def _same_amount(first: _Number, second: _Number, has_scale: bool) -> bool:
    """With the same digits, the words after them may make up the difference. But 5 mg is not 50 mg."""
    if first.digits != second.digits:
        return False
    ratios = [max(pair) / min(pair) for pair in product(first.values, second.values) if min(pair)]
    if 1 in ratios:
        return True
    return first.unit != second.unit and (has_scale or any(round(ratio) >= 1000 for ratio in ratios))


def _unmatched(side: _Side, other: _Side) -> list[_Number]:
    """Return the numbers whose digits the other side lacks."""
    groups = {group for number in other.numbers for group in number.groups} | {""}
    has_scale = bool(_SCALE.search(f"{side.text} {other.text}"))
    return [
        number
        for number in side.numbers
        if not groups.issuperset(number.groups)
        and not any(_same_amount(number, other_number, has_scale) for other_number in other.numbers)
    ]


def _values(number: _Number) -> Sequence[float]:
    return [*number.values, *(float(group) for group in number.groups if 0 < len(group) <= _MOST_DIGITS)]


def _any_unexplained(numbers: Sequence[_Number], side: _Side, other: _Side) -> bool:
    other_words = _letters_only(other.text)
    other_values = {value for number in other.numbers for value in _values(number)}

    def is_converted(number: _Number) -> bool:
        pairs = ((value, other_value) for value in set(_values(number)) for other_value in other_values)
        return any(_equivalent(value, side.text, other_value, other.text) for value, other_value in pairs)

    return any(not _is_spelt(number, other_words) and not is_converted(number) for number in numbers)


def _differ(source_text: str, target_text: str) -> bool:
    if not DIGIT.search(source_text) or not DIGIT.search(target_text):
        return False
    if _NUMBER.findall(source_text) == _NUMBER.findall(target_text) != []:
        return False
    source, target = _side(source_text), _side(target_text)
    if max(sum(len(number.groups) for number in side.numbers) for side in (source, target)) > _MOST_NUMBERS:
        source_digits, target_digits = ({number.digits for number in side.numbers} for side in (source, target))
        return bool(source_digits - target_digits and target_digits - source_digits)
    source_only, target_only = _unmatched(source, target), _unmatched(target, source)
    if not source_only or not target_only:
        return False
    source_currencies, target_currencies = (set(_CURRENCY.findall(side.text)) for side in (source, target))
    if source_currencies and target_currencies and source_currencies != target_currencies:
        return False  # No rate of exchange is known.
    return _any_unexplained(source_only, source, target) and _any_unexplained(target_only, target, source)


def _mended(text: str) -> str:
    """Return the text with whole numbers, in case a tokeniser has cut them up or a letter stands for a zero."""
    return _BLANK_IN_NUMBER.sub("", _WA_FOR_ZERO.sub(lambda zeros: zeros[0].replace("ဝ", "၀"), text))


def numbers_differ(source: str, target: str) -> bool:
    return _differ(source, target) and _differ(_mended(source), _mended(target))
