"""The engine's messages, reworded for someone who has a page in front of her and no command line."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from bitextkit.workspace.uploads import SIDE_NAMES, with_whole_names

_REMEDIES = {
    r"use --presplit": "tick “Each line is a sentence”",
    r"If that is wrong, use --encoding": "If its letters look wrong, save it as UTF-8 and add it again",
    r"Take it apart with [^.]*": "Add one document for each language",
    r"Review a part: [^.]*": "Make several smaller jobs",
    r"Check the path": "Check that you added the right files",
    r"They wait in .*, where the next run looks again": "They stay in the earlier job",
    r" All text is in leftover\.tsv\.": "",
    r",? or [^.,]* --[a-z][^.]*": "",
}
_OF_THE_COMMAND_LINE = re.compile(r'[ (]--[a-z]|"bitextkit \w')
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z])")


def for_screen(message: object) -> str:
    """Name the page's control where it has one for the remedy, and leave out any other advice about options."""
    text = str(message)
    for pattern, remedy in _REMEDIES.items():
        text = re.sub(pattern, remedy, text)
    cause, *advice = _SENTENCE_BREAK.split(text)
    return " ".join([cause, *(sentence for sentence in advice if not _OF_THE_COMMAND_LINE.search(sentence))])


def about_uploads(message: object, documents_folder: Path, long_names: Mapping[str, str]) -> str:
    """Also call the files what their owner calls them, after the side that she added them to."""
    text = for_screen(message)
    for side_name in SIDE_NAMES:
        side_folder = str(documents_folder / side_name)
        text = text.replace(side_folder + os.sep, f"{side_name}: ").replace(side_folder, side_name)
    return with_whole_names(text, long_names)
