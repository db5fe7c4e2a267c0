"""Elided words, such as the article of l'eau, which are tokens of their own.

Version 1 of every stored format counts l'eau as one token. Cutting it never moves another border between tokens, so
either way of counting can be made from the other.
"""

import re
from collections.abc import Iterable

import numpy as np

from bitextkit.core.arrays import Bools, Ragged
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.vocabulary import EncodedText, number, number_rows, positions

# French, Catalan and Italian. Only a closed class tells them from ng'ombe, o'zbek and O'Brien.
_ELIDED_WORDS = """l d j m n s t c ç qu jusqu lorsqu puisqu quoiqu
    un gl v all coll dall dell nell sull quell quest nessun ciascun qualcun tutt mezz senz anch com cos dov""".split()
_ELIDED_WORD = f"(?:{'|'.join(_ELIDED_WORDS)})['’]"
_VOWEL = "[aeiouàáâäæèéêëìíîïòóôöœùúûü]"
# Before a vowel, y is a consonant, as in the Filipino s'ya and d'yan. Acronyms go by their sound: l'FMI.
_VOWEL_SOUND = f"h?{_VOWEL}|h?y(?!{_VOWEL})|hy|yeu|(?-i:Y[a-z]|(?<=[a-z].)[A-Z]{{2}})"
# The Breton letter c'h, Filipino n'ung, and the ejective t' in a word that is not spelt like a Romance one.
_NO_ELISION = r"c['’]h(?!(?:o|a|ai|anno)$)|n['’][ou]ng$|t['’].*(?:[kw'’]|aa|q(?!u))"
_ELISION = re.compile(f"(?!{_NO_ELISION}){_ELIDED_WORD}(?={_VOWEL_SOUND})", re.IGNORECASE)
_ELIDED_TOKEN = re.compile(_ELIDED_WORD, re.IGNORECASE)


def cut_elisions(tokens: Iterable[str]) -> list[str]:
    """Return the tokens with l'eau as l' and eau."""
    pieces = []
    for token in tokens:
        start = 0
        while elision := _ELISION.match(token, start):
            pieces.append(elision[0])
            start = elision.end()
        pieces.append(token[start:])
    return pieces


def in_counting(tokens: Iterable[str], joins_elisions: bool) -> list[str]:
    """Return a sentence's tokens with l'eau as one token or as two, whichever way they came."""
    tokens = list(tokens)
    if not has_apostrophe("".join(tokens)):
        return tokens
    counted: list[str] = []
    is_open = False
    for piece in cut_elisions(tokens):
        if is_open:
            counted[-1] += piece
        else:
            counted.append(piece)
        is_open = joins_elisions and bool(_ELIDED_TOKEN.fullmatch(piece))
    return counted


def has_apostrophe(text: str) -> bool:
    return "'" in text or "’" in text


def with_elisions_cut(text: TokenizedText) -> TokenizedText:
    """Like `cut_elisions`, for many sentences."""
    if not any(map(_ELISION.match, text.forms)):
        return text
    forms, pieces_of_form = number_rows([cut_elisions([form]) for form in text.forms])
    return TokenizedText(text.sentences, forms, text.ids.expanded(pieces_of_form))


def are_elided(text: TokenizedText) -> Bools:
    """Mark the tokens that were cut off the next. The text must not have come tokenised."""
    forms = [form[-1] in "'’" and bool(_ELIDED_TOKEN.fullmatch(form)) for form in text.forms]
    return np.array(forms, bool)[text.ids.values]


def has_joined_elisions(words: Iterable[str]) -> bool:
    """Whether a vocabulary has words such as l'eau, and no elided word alone."""
    in_question = list(filter(has_apostrophe, words))
    return any(map(_ELISION.match, in_question)) and not any(map(_ELIDED_TOKEN.fullmatch, in_question))


def with_elisions_joined(text: TokenizedText) -> TokenizedText:
    """Return the tokens as version 1 counts them. The text must not have come tokenised."""
    is_elided = are_elided(text)
    if not is_elided.any():
        return text
    form_ids = positions(text.forms)
    forms = text.forms
    ids = text.ids.values.copy()
    joined: dict[int, str] = {}
    for token in np.flatnonzero(is_elided).tolist():
        joined[token + 1] = joined.pop(token, forms[ids[token]]) + forms[ids[token + 1]]
    ids[list(joined)] = number(joined.values(), form_ids)
    rows = Ragged(ids, text.ids.offsets).where(~is_elided)
    in_use = EncodedText(list(form_ids), rows).compacted()
    return TokenizedText(text.sentences, in_use.words, in_use.ids)
