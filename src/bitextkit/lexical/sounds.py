"""How a name sounds, as far as Myanmar and English spelling can agree on it.

Myanmar writes a foreign name syllable by syllable, and has no f, v, th or sh of the English kind. Both spellings are
brought to one small alphabet. Letter-by-letter romanisation will not do, since it lacks the inherent vowel.
"""

import re

from bitextkit.text.normalize import romanized, without_accents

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
_ENGLISH_SPELLINGS = [
    (re.compile(pattern), sound)
    for pattern, sound in {
        "ph|f": "p", "v": "b", "ch(?=[rl])|q": "k", "t?ch|[st]h|c(?=[eiy])|t(?=io)": "s", "c": "k", "x": "ks",
        "j": "y", "e[ea]|y(?![aeiou])": "i", "o[ou]": "u",
        "(?<=[aeiou])[rw](?![aeiou])|(?<=[^aeiou])h|h(?![aeiou])": "",
        "(?<=[aeiou][^aeiou])e$|(?<=n)g$": "",
    }.items()
]  # fmt: skip
_REPEATED = re.compile(r"(.)(?=\1)")

_CLASSES = {"A": "aeiou", "K": "kg", "S": "sz", "T": "td", "P": "pb", "N": "mn", "L": "lr", "Y": "yw", "H": "h"}
_WITH_CLASSES = str.maketrans({sound: name + sound for name, sounds in _CLASSES.items() for sound in sounds})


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


def name_sound(key: str) -> str:
    """Return the sounds of a name in an alphabet, read as English; or nothing, if it is more than letters."""
    sounds = romanized(without_accents(key))
    if not (sounds.isascii() and sounds.isalpha()):
        return ""
    for spelling, sound in _ENGLISH_SPELLINGS:
        sounds = spelling.sub(sound, sounds)
    return sounds


def comparable(sounds: str) -> str:
    """Put a capital for its class before each sound, so that like sounds half match. A long sound counts once."""
    return _REPEATED.sub("", sounds).translate(_WITH_CLASSES)
