"""The simalign package, with mBERT's layer 8. Arguments: SOURCE TARGET OUTPUT_FOLDER METHOD..."""

import sys
from pathlib import Path

from simalign import SentenceAligner

NAMES = {"argmax": ("a", "inter"), "itermax": ("i", "itermax"), "match": ("m", "mwmf")}

source, target, folder, *methods = sys.argv[1:]
aligner = SentenceAligner(
    "google-bert/bert-base-multilingual-cased", matching_methods="".join(NAMES[method][0] for method in methods)
)
sides = [Path(path).read_text("utf-8").split("\n")[:-1] for path in (source, target)]
found = [aligner.get_word_aligns(a.split(" "), b.split(" ")) for a, b in zip(*sides, strict=True)]
for method in methods:
    lines = (" ".join(f"{i}-{j}" for i, j in links[NAMES[method][1]]) for links in found)
    Path(folder, method).write_text("".join(f"{line}\n" for line in lines))
