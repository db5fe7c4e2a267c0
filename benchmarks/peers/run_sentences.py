"""A sentence aligner from PyPI on each document of a folder. Arguments: PACKAGE FOLDER OUTPUT_FOLDER"""

import io
import sys
from pathlib import Path


def galechurch(source, target, _):
    import galechurch

    beads = galechurch.align(source, target, max_block_size=10**8).beads
    return [(range(bead.source_start, bead.source_end), range(bead.target_start, bead.target_end)) for bead in beads]


def bleualign(source, target, translation):
    from bleualign.align import Aligner

    aligner = Aligner(
        {"srcfile": source, "targetfile": target, "srctotarget": [translation], "verbosity": 0, "log_to": io.StringIO()}
    )
    aligner.mainloop()
    return [pair for pair, _ in aligner.multialign]


def bertalign(source, target, _):
    from bertalign import Bertalign

    return Bertalign(
        "\n".join(source), "\n".join(target), is_split=True, model="sentence-transformers/LaBSE"
    ).align_sents()


def lines(path):
    return path.read_text("utf-8").split("\n")[:-1] if path.exists() else None


align = {"galechurch": galechurch, "bleualign": bleualign, "bertalign": bertalign}[sys.argv[1]]
for path in sorted(Path(sys.argv[2]).glob("*.src")):
    beads = align(*(lines(path.with_suffix(suffix)) for suffix in (".src", ".tgt", ".src-mt")))
    Path(sys.argv[3], f"{path.stem}.beads").write_text(
        "".join(f"{list(map(int, a))}:{list(map(int, b))}\n" for a, b in beads)
    )
