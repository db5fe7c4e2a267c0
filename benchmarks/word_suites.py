"""Word alignment: accuracy, speed and memory beside eflomal, fast_align and Thot."""

import statistics
import time
import timeit

import numpy as np
from measure import HERE, cost_cells, measure, ours, peer, peer_folder, table, write_lines
from peer_cache import PeerOutputs

import bitextkit as bk
from bitextkit.core.arrays import Ragged, offsets_of
from bitextkit.formats.alignments.read_links import read_gold_links
from bitextkit.formats.io.reading import read_lines
from bitextkit.words.blocks import Cells, cut_blocks, positions_by_pair
from bitextkit.words.classic.symmetrize import symmetrize

JOINS = ("intersection", "grow-diag-final-and")
CLASSICS = ("ibm1", "ibm2", "ibm3", "hmm", "fast-align")
GOLD_SETS = ("wpt-ro-en", "xlwa-en-bg", "xlwa-en-es", "xlwa-en-et", "xlwa-en-hu")
GOLD_PAIRS = (0, 20, 50, 100)
# The AER of OmniAlign and of fine-tuned awesome-align, as their READMEs give it.
PUBLISHED = {"hansards-en-fr": (2.7, 4.1), "kftt-ja-en": (29.6, 37.4), "wpt-ro-en": (16.7, 20.7)}


class WordSet:
    """A set's test, dev and train text in one lower-cased corpus, the test pairs first."""

    def __init__(self, folder, scratch, most=None):
        self.name = folder.name
        self.gold = folder / "test.gold"
        self.scratch = scratch
        self.pairs = len(read_lines(self.gold))
        self.lines = [self._read_side(folder, side)[:most] for side in ("src", "tgt")]
        self.files = [write_lines(scratch / f"{self.name}.{side}", lines) for side, lines in enumerate(self.lines)]
        self.outputs = scratch / "forward", scratch / "reverse"

    @staticmethod
    def _read_side(folder, side):
        paths = [folder / name for name in (f"test.{side}", f"dev.{side}", f"train.{side}.gz")]
        return [line.lower() for path in paths if path.exists() for line in read_lines(path)]

    def aer(self, lines):
        predicted = write_lines(self.scratch / "predicted", lines[: self.pairs])
        return 100 * bk.evaluate_words(predicted, self.gold, gold_base=0, gold_swapped=False)["aer"]

    def ours(self, *options):
        cost = ours("words", *self.files, "--tokenized", "-o", self.outputs[0], *options)
        return self.aer(read_lines(self.outputs[0])), cost

    def joined_aer(self, how):
        """Symmetrise the two directions that a peer has just written."""
        directions = [
            iter(read_gold_links(write_lines(self.scratch / "head", read_lines(path)[: self.pairs])))
            for path in self.outputs
        ]
        offsets = [offsets_of([len(line.split()) for line in lines[: self.pairs]]) for lines in self.lines]
        lines = []
        for block in cut_blocks(*(Ragged(np.zeros(side[-1]), side) for side in offsets)):
            starts = list(zip(block.source.offsets[:-1], block.target.offsets[:-1], strict=True))
            links = [
                [(top + i, left + j) for (top, left), pair in zip(starts, rows, strict=False) for i, j in pair.sure]
                for rows in directions
            ]
            cells = symmetrize(block, *(Cells(*np.array(side, np.uint16).reshape(-1, 2).T) for side in links), how)
            rows = positions_by_pair(block, cells)
            lines += [" ".join(f"{i}-{j}" for i, j in rows[pair]) for pair in range(len(rows))]
        return self.aer(lines)

    def _eflomal_outputs(self, options):
        return PeerOutputs("".join(["eflomal", *options]), self.files, self.outputs)

    def eflomal_cost(self, *options):
        paths = zip(("-s", "-t", "-f", "-r"), (*self.files, *self.outputs), strict=True)
        cost = measure(
            peer_folder() / "eflomal-align", "--overwrite", *(item for pair in paths for item in pair), *options
        )
        self._eflomal_outputs(options).keep()
        return cost

    def eflomal_aer(self, *options):
        """Return the AER of the better way to join the directions."""
        if not self._eflomal_outputs(options).restore():
            self.eflomal_cost(*options)
        return min(map(self.joined_aer, JOINS))

    def _classic_outputs(self, method):
        return PeerOutputs(method, [HERE / "peers" / _classic_script(method)[0], *self.files], self.outputs)

    def classic_peer_cost(self, method):
        script, *arguments = _classic_script(method)
        cost = peer(script, *self.files, *self.outputs, *arguments)
        self._classic_outputs(method).keep()
        return cost

    def classic_peer_aer(self, method):
        if not self._classic_outputs(method).restore():
            self.classic_peer_cost(method)
        return self.joined_aer(JOINS[1])


def _classic_script(method):
    return ("run_fast_align.py",) if method == "fast-align" else ("run_thot.py", method)


def _sets(options, most=None):
    return [WordSet(gold.parent, options.scratch, most) for gold in sorted(options.data.glob("words/*/test.gold"))]


def with_mean(rows):
    seen = []
    for name, *values in rows:
        seen.append(values)
        yield name, *(f"{value:.1f}" for value in values)
    yield "**Mean**", *(f"**{value:.1f}**" for value in np.mean(seen, axis=0))


def accuracy(options):
    stems = ("--source-prefix", "4", "--target-prefix", "4")

    def rows():
        for data in _sets(options):
            errors = [data.ours()[0]]
            if options.peers:
                errors += [data.eflomal_aer(), data.eflomal_aer(*stems), data.classic_peer_aer("fast-align")]
            yield data.name, *errors

    names = ["bitextkit", *(["eflomal", "eflomal, stems", "fast_align"] if options.peers else [])]
    table("Words: test AER in percent", ["Set", *names], with_mean(rows()))


def speed(options):
    data = WordSet(options.data / "words/hansards-en-fr", options.scratch)
    costs = {"bitextkit": sorted(data.ours()[1] for _ in range(3))[1]}
    if options.peers:
        costs |= {"eflomal": data.eflomal_cost(), "fast_align": data.classic_peer_cost("fast-align")}
    rows = [[name, *cost_cells(cost, costs["bitextkit"])] for name, cost in costs.items()]
    table("Words: the cost of hansards-en-fr, 100,484 pairs", ["Aligner", "Seconds", "Peak MB", "Time over ours"], rows)


def classics(options):
    sets = _sets(options, most=2000)  # Thot's HMM and Model 3 would take an hour on the whole sets.

    def rows():
        for method in CLASSICS:
            errors = np.array([data.ours("--method", method)[0] for data in sets])
            theirs = np.array([data.classic_peer_aer(method) for data in sets if options.peers])
            peer_cells = [f"{theirs.mean():.1f}", f"{(errors - theirs).max():+.1f}"] if options.peers else []
            yield method, f"{errors.mean():.1f}", *peer_cells

    headings = ["Method", "AER", *["Peer's AER", "Our worst set, less the peer"] * options.peers]
    table("Classic word models: mean test AER", headings, rows())


def classics_speed(options):
    """Start-up is half the time of the quickest methods on the small corpus, so they also run on a large one."""

    def rows():
        for pairs, methods in {10_000: CLASSICS, 100_000: ("ibm1", "fast-align")}.items():
            data = WordSet(options.data / "words/hansards-en-fr", options.scratch, most=pairs)
            for method in methods:
                cost = data.ours("--method", method)[1]
                peer = cost_cells(data.classic_peer_cost(method), cost) if options.peers else ()
                yield method, f"{pairs:,}", *cost_cells(cost), *peer

    peer_headings = ["Peer's seconds", "Peer's MB", "Time over ours"] * options.peers
    table("Classic word models on the Hansards", ["Method", "Pairs", "Seconds", "Peak MB", *peer_headings], rows())


def calibration(options):
    scores = []
    right = []
    for data in _sets(options):
        model = bk.train_words(bk.Bitext.from_lines(*data.lines, tokenized=True))
        links = model.align_all(
            bk.Bitext.from_lines(*(lines[: data.pairs] for lines in data.lines), tokenized=True), threshold=0.1
        )
        for pair, gold in enumerate(read_gold_links(data.gold)):
            for i, j, score in links.scored_cells(pair):
                scores.append(score)
                right.append((i, j) in gold.possible)
    table(
        "Words: link scores against test gold, all sets",
        ["Score", "Links", "Mean score", "Share right"],
        reliability(scores, right, 0.1),
    )


def reliability(scores, right, lowest):
    scores = np.array(scores)
    right = np.array(right)
    for low, high in zip((lowest, 0.3, 0.5, 0.7, 0.9), (0.3, 0.5, 0.7, 0.9, 1), strict=True):
        chosen = (scores > low) & (scores <= high)
        yield f"{low} to {high}", f"{chosen.sum():,}", f"{scores[chosen].mean():.2f}", f"{right[chosen].mean():.2f}"


def _milliseconds(function, items):
    def once(item):
        start = time.perf_counter()
        function(*item)
        return 1000 * (time.perf_counter() - start)

    return f"{statistics.median(map(once, items)):.2f} ms"


def reuse(options):
    data = WordSet(options.data / "words/hansards-en-fr", options.scratch)
    path = options.scratch / "words.model"
    store = options.scratch / "memory.db"
    large = [options.data / f"corpora/hansards-en-fr/train.{side}.gz" for side in ("src", "tgt")]

    def rows():
        cost = ours("words", *large, "--tokenized", "-o", options.scratch / "links")
        yield "`words` on corpora/hansards-en-fr, 347,614 pairs", f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"
        _, cost = data.ours("--save-model", path)
        yield (
            "`words --save-model` on words/hansards-en-fr",
            f"{cost.seconds:.1f} s; the file has {path.stat().st_size / 1e6:.0f} MB",
        )
        trained = read_lines(data.outputs[0])
        _, cost = data.ours("--model", path)
        yield (
            "`words --model` on the same pairs",
            f"{cost.seconds:.1f} s; {'the same' if trained == read_lines(data.outputs[0]) else 'OTHER'} links",
        )
        bk.train_words([("a", "b")]).align("a", "b")
        start = time.perf_counter()
        model = bk.load_model(path)
        yield "`load_model`, once numba is loaded", f"{time.perf_counter() - start:.2f} s"
        new = list(zip(*(read_lines(file)[-2000:] for file in large), strict=True))
        yield "`model.align` on a new raw pair, median", _milliseconds(model.align, new)
        _, cost = data.ours("--model", path, "--store", store)
        yield "`words --model --store`, filling a memory with those pairs", f"{cost.seconds:.1f} s"
        links = [(model.align_all([pair]),) for pair in new[:500]]
        with bk.AlignmentMemory(options.scratch / "warm.db") as memory:  # This compiles the search.
            memory.correct(*links[0])
            memory.recall(*links[0])
        with bk.AlignmentMemory(store) as memory:
            memory.correct(bk.read_links(data.outputs[0], bk.Bitext.from_lines(*data.lines, tokenized=True)))
            yield (
                "The first look-up once all those are corrections, which builds the index",
                _milliseconds(memory.align, links[:1]),
            )
            yield "Looking up and storing one more pair, median", _milliseconds(memory.align, links[1:])

    table("Words: large input, saved models and the memory", ["Job", "Result"], rows())


def cached_vectors(options):
    """What is left of an encoder's cost once its vectors are there, which is what limits a GPU."""
    lines = [read_lines(options.data / f"words/hansards-en-fr/train.{side}.gz")[:1000] for side in ("src", "tgt")]
    text = bk.Bitext.from_lines(*lines, tokenized=True)
    labse = bk.Encoder("labse", cache=options.scratch / "cached-vectors")
    unaided = bk.train_words(text)
    models = {"auto": unaided, "auto with LaBSE": unaided.with_encoder(labse)}
    models |= {method: bk.train_words(text, method=method, encoder=labse) for method in ("argmax", "itermax", "match")}

    def milliseconds(model, threads):
        """The first run fills the cache."""
        seconds = min(timeit.repeat(lambda: model.align_all(text, threads=threads), number=1, repeat=4))
        return f"{1000 * seconds / len(text):.2f}"

    rows = ([name, milliseconds(model, None), milliseconds(model, 1)] for name, model in models.items())
    table("Words: milliseconds a pair, with every vector cached on disk", ["Method", "All cores", "One core"], rows)


class GoldSet:
    """A set's model, which has read all its text, to be taught with the first pairs of its dev split."""

    def __init__(self, folder, scratch):
        self._folder = folder
        self._scratch = scratch
        self._data = WordSet(folder, scratch)
        self._model = bk.train_words(bk.Bitext.from_lines(*self._data.lines, tokenized=True))
        self.dev_pairs = len(read_lines(folder / "dev.gold"))

    def _split(self, name, pairs=None):
        return bk.Bitext.from_lines(
            *(read_lines(self._folder / f"{name}.{side}")[:pairs] for side in ("src", "tgt")), tokenized=True
        )

    def aer(self, gold_pairs, encoder):
        model = self._model.with_encoder(encoder)
        if gold_pairs:
            links = write_lines(self._scratch / "gold", read_lines(self._folder / "dev.gold")[:gold_pairs])
            model = model.with_gold((self._split("dev", gold_pairs), links))
        links = model.align_all(self._split("test"))
        return 100 * bk.evaluate_words(links, self._data.gold, gold_base=0, gold_swapped=False)["aer"]


def gold(options):
    labse = bk.Encoder("labse")

    def rows():
        for name in GOLD_SETS:
            data = GoldSet(options.data / "words" / name, options.scratch)
            yield name, *(data.aer(pairs, encoder) for encoder in (None, labse) for pairs in GOLD_PAIRS)

    headings = [f"{prefix}{pairs}" for prefix in ("", "LaBSE, ") for pairs in GOLD_PAIRS]
    table("Words: test AER after so many gold pairs", ["Set", *headings], with_mean(rows()))


def supervised(options):
    labse = bk.Encoder("labse")

    def rows():
        for name, published in PUBLISHED.items():
            data = GoldSet(options.data / "words" / name, options.scratch)
            yield name, data.dev_pairs, f"{data.aer(data.dev_pairs, labse):.1f}", *published

    headings = ["Set", "Gold pairs", "bitextkit with LaBSE", "OmniAlign", "awesome-align, fine-tuned"]
    table("Words: test AER beside published figures", headings, rows())
