"""fast_align, as the systran-align package builds it. Arguments: SOURCE TARGET FORWARD_LINKS REVERSE_LINKS"""

import sys
from pathlib import Path

import systran_align

source, target, forward, reverse = map(Path, sys.argv[1:])
sides = [path.read_text("utf-8").split("\n")[:-1] for path in (source, target)]
joint, forward_table, reverse_table = (forward.with_suffix(suffix) for suffix in (".joint", ".ft", ".rt"))
joint.write_text("".join(f"{a} ||| {b}\n" for a, b in zip(*sides, strict=True)), "utf-8")
tables = str(forward_table), str(reverse_table)
systran_align.generate_alignment_probabilities(
    str(joint), *tables, favor_diagonal=True, optimize_tension=True, variational_bayes=True
)
found = systran_align.Aligner(*tables).align_batch(*([line.split(" ") for line in side] for side in sides))
# The package symmetrises by itself, so both files get the same links.
for path in (forward, reverse):
    path.write_text("".join(" ".join(f"{i}-{j}" for i, j in pair["alignments"]) + "\n" for pair in found))
