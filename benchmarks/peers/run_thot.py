"""One of Thot's models, five rounds a stage. Arguments: SOURCE TARGET FORWARD_LINKS REVERSE_LINKS MODEL"""

import sys
from pathlib import Path

import thot.alignment as thot

STAGES = {
    "ibm1": [thot.Ibm1AlignmentModel],
    "ibm2": [thot.Ibm1AlignmentModel, thot.Ibm2AlignmentModel],
    "ibm3": [thot.Ibm1AlignmentModel, thot.Ibm2AlignmentModel, thot.Ibm3AlignmentModel],
    "hmm": [thot.Ibm1AlignmentModel, thot.HmmAlignmentModel],
}


def align(given, emitted, name):
    """Return each pair's links as (given position, emitted position)."""
    models = []
    for stage in STAGES[name]:
        models.append(stage(*models[-1:]))
    for pair in zip(given, emitted, strict=True):
        models[-1].add_sentence_pair(*pair)
    for model in models:
        model.start_training()
        for _ in range(5):
            model.train()
        model.end_training()
    matrices = (matrix.to_numpy() for _, matrix in models[-1].get_best_alignments(given, emitted))
    return [zip(*(axis.tolist() for axis in matrix.nonzero()), strict=True) for matrix in matrices]


source, target = (
    [line.split(" ") for line in Path(path).read_text("utf-8").split("\n")[:-1]] for path in sys.argv[1:3]
)
for path, sides, layout in ((sys.argv[3], (source, target), "{0}-{1}"), (sys.argv[4], (target, source), "{1}-{0}")):
    lines = (" ".join(layout.format(*link) for link in links) + "\n" for links in align(*sides, sys.argv[5]))
    Path(path).write_text("".join(lines))
