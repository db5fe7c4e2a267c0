"""Giving a bitext the user's languages, by turning it round where need be and never against what its file says."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.results.bitext import DOCUMENT_KEYS, Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, new_places, spans_of
from bitextkit.text.languages import choose_sides, common_tag, language_tag, tag_or_none, unclear_languages

Languages = tuple[str | None, str | None]
ScoredPair = tuple[str, str, float]
Section = TypeVar("Section")


def bitext_of(pairs: Sequence[ScoredPair], languages: Sequence[str | None] = (None, None)) -> Bitext:
    """A pair with an empty side is not certain, whatever its file says: in place of 1 it scores 0."""
    bitext = Bitext.from_lines([source for source, _, _ in pairs], [target for _, target, _ in pairs])
    bitext.scores[:] = [
        score if score != 1 or (source.strip() and target.strip()) else 0.0 for source, target, score in pairs
    ]
    source_language, target_language = map(tag_or_none, languages)
    return replace(bitext, source_language=source_language, target_language=target_language)


def with_document_names(bitext: Bitext, names: Sequence[Sequence[str]]) -> Bitext:
    """`names` has a column for the source's documents and one for the target's."""
    columns = {key: column for key, column in zip(DOCUMENT_KEYS, names, strict=True) if any(column)}
    return replace(bitext, metadata={**bitext.metadata, **columns})


def _for_other_side(key: str) -> str:
    side, _, name = key.partition("_")
    return {"source": f"target_{name}", "target": f"source_{name}"}.get(side, key)


def turned_round(bitext: Bitext) -> Bitext:
    places = bitext.places
    return replace(
        bitext,
        sources=bitext.targets,
        targets=bitext.sources,
        places=new_places(documents_of(places), spans_of(places, 1), spans_of(places, 0)),
        documents=[DocumentPair(target, source) for source, target in bitext.documents],
        source_language=bitext.target_language,
        target_language=bitext.source_language,
        metadata={_for_other_side(key): column for key, column in bitext.metadata.items()},
    )


def with_languages(bitext: Bitext, wanted: Sequence[str | None], name: str = "The bitext") -> Bitext:
    wanted = list(map(language_tag, wanted))
    offered = [tag_or_none(bitext.source_language), tag_or_none(bitext.target_language)]
    sides = choose_sides(offered, wanted)
    if sides is None:
        raise unclear_languages(name, offered, wanted)
    source, target = sides
    return replace(
        turned_round(bitext) if source else bitext,
        source_language=wanted[0] or offered[source],
        target_language=wanted[1] or offered[target],
    )


def choose_sections(
    sections: Iterable[tuple[Languages, Section]], wanted: Sequence[str | None], name: str
) -> tuple[list[tuple[Section, bool]], list[str | None]]:
    """Choose by the user's codes among the parts of a file that each declare their languages.

    Return each chosen part with whether it runs the other way, and the two languages.
    """
    sections = list(sections)
    chosen: list[tuple[Section, bool]] = []
    kept_languages: list[Languages] = []
    for languages, section in sections:
        sides = choose_sides(languages, wanted)
        if sides is None:
            continue
        source, target = sides
        if not any(wanted) and kept_languages and choose_sides(languages, kept_languages[0]) == (1, 0):
            source, target = target, source
        kept_languages.append((languages[source], languages[target]))
        chosen.append((section, bool(source)))
    if sections and not kept_languages:
        raise unclear_languages(name, [tag for languages, _ in sections for tag in languages], wanted)
    tags = [list(dict.fromkeys(filter(None, side))) for side in zip(*kept_languages, strict=True)] or [[], []]
    if any(side and not common_tag(side) for side in tags):
        raise BitextkitError(
            f"{name} mixes the languages {listed(sorted({*tags[0], *tags[1]}))}. "
            "Choose two of them with --source-lang and --target-lang."
        )
    return chosen, [common_tag(side) if side else None for side in tags]


def join_sections(
    sections: Iterable[tuple[Languages, list[ScoredPair]]], wanted: Sequence[str | None], name: str
) -> Bitext:
    chosen, languages = choose_sections(sections, wanted, name)
    pairs: list[ScoredPair] = []
    for section, is_reversed in chosen:
        pairs += [(second, first, score) for first, second, score in section] if is_reversed else section
    return bitext_of(pairs, languages)
