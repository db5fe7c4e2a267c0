"""Run bitextkit beside its peers, and print accuracy, time and peak memory as Markdown tables.

    python benchmarks/run.py DATA [SUITE ...]

docs/benchmarks.md describes the data. The peers are installed into benchmarks/.peers on first use.
"""

import argparse
import os
import tempfile
from pathlib import Path

import chain_suites
import cleaning_suites
import format_suites
import interface_suites
import mining_suites
import pdf_suites
import phrase_suites
import review_suites
import scale_suites
import sentence_suites
import splitting_suites
import term_suites
import vector_suites
import word_suites
from measure import PRINTED, ours
from pages import replace_marked

SUITES = {
    "start-up": chain_suites.start_up,
    "books": chain_suites.books,
    "many-files": chain_suites.many_files,
    "merge": chain_suites.merge,
    "formats": format_suites.formats,
    "splitting": splitting_suites.accuracy,
    "pdf": pdf_suites.accuracy,
    "pdf-printed": pdf_suites.printed,
    "pdf-speed": pdf_suites.speed,
    "words": word_suites.accuracy,
    "word-speed": word_suites.speed,
    "word-scores": word_suites.calibration,
    "word-gold": word_suites.gold,
    "word-supervised": word_suites.supervised,
    "word-reuse": word_suites.reuse,
    "word-cached-vectors": word_suites.cached_vectors,
    "word-classics": word_suites.classics,
    "word-classics-speed": word_suites.classics_speed,
    "sentences": sentence_suites.accuracy,
    "sentence-evidence": sentence_suites.evidence,
    "sentence-running-text": splitting_suites.pairs_from_running_text,
    "sentence-scores": sentence_suites.calibration,
    "sentence-low-resource": sentence_suites.low_resource,
    "sentence-speed": sentence_suites.speed,
    "encoder": vector_suites.encoder,
    "encoder-overhead": vector_suites.overhead,
    "encoder-precision": vector_suites.precision,
    "encoder-words": vector_suites.words,
    "encoder-sample": vector_suites.sample,
    "encoder-sentences": vector_suites.sentences,
    "bertalign": vector_suites.bertalign,
    "simalign": vector_suites.simalign,
    "simalign-speed": vector_suites.simalign_speed,
    "static-vectors": vector_suites.static,
    "mining": mining_suites.accuracy,
    "mining-encoder": mining_suites.with_encoder,
    "mining-methods": mining_suites.methods,
    "mining-large": mining_suites.large,
    "pairing": mining_suites.pairing,
    "pairing-large": mining_suites.many_documents,
    "terms": term_suites.accuracy,
    "known-terms": term_suites.known_terms,
    "term-speed": term_suites.speed,
    "lexicon": phrase_suites.lexicon,
    "phrases": phrase_suites.phrases,
    "anymalign": phrase_suites.anymalign,
    "filtering": phrase_suites.filtering,
    "cleaning": cleaning_suites.junk,
    "cleaning-loss": cleaning_suites.true_pairs,
    "cleaning-replaced": cleaning_suites.replaced,
    "cleaning-speed": cleaning_suites.speed,
    "projection": phrase_suites.projection,
    "scale-words": scale_suites.words,
    "scale-eflomal": scale_suites.beside_eflomal,
    "scale-commands": scale_suites.commands,
    "scale-shares": scale_suites.shares,
    "scale-stream": scale_suites.stream,
    "review": review_suites.page,
    "interfaces": interface_suites.interfaces,
    "slow-interfaces": interface_suites.slow_interfaces,
}


def compile_kernels(scratch):
    """Run every method once, so that no timing includes compiling."""
    ours("run", *chain_suites.EXAMPLES, "-o", scratch / "warm")
    for method in sentence_suites.CLASSICS:
        ours("sentences", *chain_suites.EXAMPLES, "--method", method)
    ours("mine", *chain_suites.EXAMPLES)
    for method in word_suites.CLASSICS:
        ours("words", scratch / "warm/corpus.tsv", "--method", method, "--store", scratch / "warm/memory.db")


def write_tables(suite):
    """A suite's only table needs no title, since its page introduces it."""
    titled = len(PRINTED) > 1
    replace_marked(suite, "\n".join(f"{title}:\n\n{text}" if titled else text for title, text in PRINTED))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="measure bitextkit alone")
    parser.add_argument("--write", action="store_true", help="replace each suite's tables in docs/benchmarks")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the interface suites' commands, only these")
    parser.add_argument("--hunalign", type=Path, help="a hunalign binary, which has no package")
    parser.add_argument("--bertalign", type=Path, help="a Python 3.12+ that has the bertalign package")
    parser.add_argument("--anymalign", metavar="COMMAND", help='Anymalign 2.5, as "python2 path/anymalign.py"')
    options = parser.parse_intermixed_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    if options.write and (options.only or not options.peers):
        parser.error("--write replaces whole tables, so it goes with neither --only nor --no-peers")
    kept_vectors = os.environ.pop("BITEXTKIT_CACHE_DIR", None)  # A timed run encodes its text anew.
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        vectors = kept_vectors or str(options.scratch / "vectors")
        options.vector_cache = {"BITEXTKIT_CACHE_DIR": vectors, "BITEXTKIT_CACHE_MB": "20000"}
        compile_kernels(options.scratch)
        for name in options.suites or SUITES:
            PRINTED.clear()
            SUITES[name](options)
            if options.write:
                write_tables(name)


if __name__ == "__main__":
    main()
