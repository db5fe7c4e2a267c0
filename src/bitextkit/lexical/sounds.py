"""How a name sounds, as far as two scripts can agree on it.

Both spellings are brought to one small alphabet, in which each sound is a few symbols and like sounds share some. Most
scripts are romanised letter by letter, and their vowels count for little, since many leave them out. Myanmar writes a
foreign name syllable by syllable, with an inherent vowel, and has no f, v, th or sh of the English kind. So it has a
reading of its own, and so have the names that are compared with it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bitextkit.text.normalize import romanized, without_accents

_SCRIPT_SAMPLE = 200  # Words.
_PLAIN_LETTERS = re.compile("[a-z]+")
# Thai and Lao write some vowels before the consonant that they follow, and carry a first vowel on a silent letter.
_VOWEL_BEFORE = re.compile("([เ-ไເ-ໄ])([กคปพฟบดทต][รล](?=.)|.)")
_VOWEL_CARRIER = re.compile("[อອ](?=[ะ-ูเ-ไອະ-ູເ-ໄอ])")
_KILLED = "[က-အ]့?[်္]"  # A consonant without its vowel, which closes a syllable.
_SIGNS = "[ါ-ှ]"
SYLLABLE = re.compile(f"[က-ဪဿ](?:{_SIGNS}|{_KILLED})*")
_FINALS = re.compile(_KILLED)

_LETTERS_OF_SOUND = {
    "k": "ကခ", "g": "ဂဃ", "n": "ငဉညဏန", "s": "စဆသဿ", "z": "ဇဈ", "t": "ဋဌတထ", "d": "ဍဎဒဓ", "p": "ပဖ", "b": "ဗဘ",
    "m": "မ", "y": "ယ", "r": "ရ", "l": "လဠ", "w": "ဝ", "h": "ဟ",
}  # fmt: skip
_CONSONANTS = {letter: sound for sound, letters in _LETTERS_OF_SOUND.items() for letter in letters}
_FINAL_CONSONANTS = _CONSONANTS | {"ယ": "l", "ည": ""}
_MEDIAL_Y, _MEDIAL_R, _MEDIAL_W, _MEDIAL_H = "ျြွှ"
_NASAL = "ံ"
_UNSTRESSED = "A"  # The inherent vowel, which also parts the consonants of a cluster. It is a class with no sound.
# The first pattern that a syllable holds gives its vowel.
_VOWELS = [
    (re.compile(pattern), vowel)
    for pattern, vowel in {
        "ို[ကင]": "i", "ို|ေ[ာါ]|[ဩဪ]|ွ[က-အ]": "o", "[ိီဣဤ]": "i", "[ုူဥဦ]": "u", "[ေဲဧ]|.ယ": "e", ".[စည]": "i",
        "ွ": "wa", "^.[ျြှ]*$": _UNSTRESSED, "": "a",
    }.items()
]  # fmt: skip


def _rules(sounds: dict[str, str]) -> list[tuple[re.Pattern[str], str]]:
    """They are applied in order, to words on lines of their own."""
    return [(re.compile(spelling, re.MULTILINE), sound) for spelling, sound in sounds.items()]


_ENGLISH_AS_MYANMAR = _rules({
    "ph|f": "p", "v": "b", "ch(?=[rl])|q": "k", "t?ch|[st]h|c(?=[eiy])|t(?=io)": "s", "c": "k", "x": "ks",
    "j": "y", "e[ea]|y(?![aeiou])": "i", "o[ou]": "u",
    "(?<=[aeiou])[rw](?![aeiou])|(?<=[^aeiou\n])h|h(?![aeiou])": "",
    "(?<=[aeiou][^aeiou\n])e$|(?<=n)g$": "",
})  # fmt: skip
_LATIN_SPELLINGS = _rules({
    "ph": "f", "(?<=i)gh|(?<=[aeiou][^aeiou\n])e$": "", "ch(?=[rl])|q": "k", "t?ch|c(?=[eiy])|t(?=io)": "s", "c": "k",
    "x": "ks", "d?g(?=e)": "j", "(?<=[^aeiou\n])h|h(?![aeiou])": "",
})  # fmt: skip
_ROMANISED_SPELLINGS = _rules({
    "q": "k", "x": "ks", "c|ts": "s", "d?zh": "j", "m(?=[tdkgsj])": "n", "(?<=[^aeiou\n])h|h$": "",
})  # fmt: skip
_REPEATED = re.compile(r"(.)(?=\1)")

_CLASSES = {"A": "aeiou", "K": "kg", "S": "sz", "T": "td", "P": "pb", "N": "mn", "L": "lr", "Y": "yw", "H": "h"}
_WITH_CLASSES = str.maketrans({sound: name + sound for name, sounds in _CLASSES.items() for sound in sounds})
_WITH_WEAK_VOWELS = str.maketrans(
    {sound: 2 * sounds[0].upper() + sound for sounds in ("kg", "szj", "td", "pbf", "mn", "lr") for sound in sounds}
    | {"e": "i", "y": "i", "o": "u", "w": "u", "v": "vu"}
)


def _onset(syllable: str) -> str:
    consonant = _CONSONANTS.get(syllable[0], "")
    if _MEDIAL_H in syllable and (consonant == "r" or _MEDIAL_Y in syllable):
        return "s"
    if _MEDIAL_Y in syllable:
        return {"k": "s", "g": "y"}.get(consonant, consonant)
    return consonant + "r" * (_MEDIAL_R in syllable)


def syllable_sound(syllable: str) -> str:
    """Return the sounds of one match of `SYLLABLE`."""
    vowel = next(vowel for pattern, vowel in _VOWELS if pattern.search(syllable))
    finals = [_FINAL_CONSONANTS.get(final[0], "") for final in _FINALS.findall(syllable, 1)]
    return _onset(syllable) + vowel + "".join(finals) + "n" * (_NASAL in syllable)


def _plain_letters(word: str) -> str:
    if "ก" <= word < "ༀ":
        word = _VOWEL_CARRIER.sub("", _VOWEL_BEFORE.sub(r"\2\1", word))
    letters = romanized(without_accents(word))
    return letters if _PLAIN_LETTERS.fullmatch(letters) else ""


def _respelt(words: Sequence[str], rules: Sequence[tuple[re.Pattern[str], str]]) -> list[str]:
    """A word that is more than letters gives nothing."""
    lines = "\n".join(map(_plain_letters, words))
    for spelling, sound in rules:
        lines = spelling.sub(sound, lines)
    return lines.split("\n")[: len(words)]


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0] if word[:1].isalpha() else ""


def main_script(words: Sequence[str]) -> str:
    """Return the script of most words, by the first word of its letters' Unicode names, such as LATIN."""
    scripts = Counter(filter(None, map(_script, words[:: len(words) // _SCRIPT_SAMPLE + 1])))
    return max(scripts, key=scripts.__getitem__, default="")


def _letter_sounds(words: Sequence[str]) -> list[str]:
    return _respelt(words, _LATIN_SPELLINGS if main_script(words) == "LATIN" else _ROMANISED_SPELLINGS)


class Reading(NamedTuple):
    """How the words of one script, and the names of another, are turned into sounds."""

    pieces: Callable[[str], list[str]]
    """Cuts a word into the parts at which a name may end. A word in Latin letters has none."""
    piece_sounds: Callable[[Sequence[str]], list[str]]
    name_sounds: Callable[[Sequence[str]], list[str]]
    symbols: dict[int, str]
    run_lengths: range
    """How many pieces a name may have."""
    doubt: float = 0.0
    """What is taken off each score, where short words often sound like names by chance."""

    def comparable(self, sounds: Sequence[str]) -> list[str]:
        """Put capitals for its class before each sound, so that like sounds partly match. A long sound counts once."""
        return _REPEATED.sub("", "\n".join(sounds)).translate(self.symbols).split("\n")[: len(sounds)]


def _whole_word(word: str) -> list[str]:
    return [word] if word[0].isalpha() and not word.isascii() else []


_BY_WORDS = Reading(_whole_word, _letter_sounds, _letter_sounds, _WITH_WEAK_VOWELS, range(1, 2))
_BY_SYLLABLES = Reading(
    SYLLABLE.findall,
    lambda syllables: [syllable and syllable_sound(syllable) for syllable in syllables],
    lambda names: _respelt(names, _ENGLISH_AS_MYANMAR),
    _WITH_CLASSES,
    range(2, 6),
)
# These have no blanks between words, and a word breaker cuts a name that it does not know into pieces.
_UNSPACED = {"MYANMAR": _BY_SYLLABLES} | dict.fromkeys(
    ["THAI", "LAO", "KHMER", "TIBETAN"], _BY_WORDS._replace(run_lengths=range(1, 5), doubt=0.06)
)


def is_unspaced(script: str) -> bool:
    return script in _UNSPACED


def reading_of(script: str) -> Reading:
    return _UNSPACED.get(script, _BY_WORDS)
