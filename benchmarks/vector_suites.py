"""Encoders and static vectors, beside sentence-transformers, simalign and Bertalign."""

import os
import re
import shutil
import string
import time
import warnings
import zlib
from collections import defaultdict
from operator import add
from unittest.mock import patch

import numpy as np
from measure import HERE, cost_cells, neural_peer, ours, table, write_lines
from peer_cache import PeerOutputs
from sentence_suites import align_ours, align_peer, gold_folder, score_beads
from word_suites import with_mean

import bitextkit as bk
from bitextkit.core.threads import parallel_map
from bitextkit.formats.io.reading import read_lines
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.backends.devices import best_device
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import model_folder

SIMILARITY = ("argmax", "itermax", "match")
LABSE = ("--encoder", "labse")
SIDES = ("src", "tgt")


def _timed_encoding(lines, **settings):
    model = bk.Encoder("labse", **settings)
    model.encode(["Ready."])
    start = time.perf_counter()
    return model.encode(lines), time.perf_counter() - start


def _distinct_hansards(options):
    return list(dict.fromkeys(read_lines(options.data / "corpora/hansards-en-fr/train.src.gz")))[:100_000]


def _encoder_trial(options, device):
    """Return the sentences, and our settings by name; the default first. A GPU needs far more text to be timed."""
    if device != "cpu":
        return _distinct_hansards(options), {"torch, float16": {}, "torch, float32": {"precision": "float32"}}
    lines = [line for side in SIDES for line in read_lines(options.data / f"retrieval/ntrex-fil-eng.{side}")[:200]]
    return lines, {"ONNX, int8": {}, "ONNX, float32": {"precision": "float32"}, "torch, float32": {"backend": "torch"}}


def encoder(options):
    device = best_device()
    lines, settings = _encoder_trial(options, device)
    tokens = sum(len(encoding.ids) for encoding in Checkpoint(model_folder("labse")).tokenizer().encode_batch(lines))
    results = {f"bitextkit, {name}": _timed_encoding(lines, **chosen) for name, chosen in settings.items()}
    if options.peers:
        vectors = options.scratch / "vectors.npy"
        seconds = options.scratch / "seconds"
        text = write_lines(options.scratch / "lines", lines)
        neural_peer("run_sentence_transformers.py", text, vectors, seconds, device)
        results["sentence-transformers"] = np.load(vectors), float(seconds.read_text())
    (_, default_seconds), *_, (exact, _) = results.values()

    def row(name, vectors, seconds):
        cosine = (vectors * exact).sum(axis=1).mean()
        return name, device, f"{tokens / seconds:,.0f}", f"{seconds / default_seconds:.1f}", f"{cosine:.4f}"

    headings = ["Encoder", "Device", "Tokens a second", "Time over ours", "Cosine with the last"]
    rows = [row(name, *result) for name, result in results.items()]
    table(f"LaBSE on {len(lines):,} sentences, {tokens:,} tokens", headings, rows)


class _NoNetwork:
    """Answers at once with vectors of LaBSE's width, and counts what it was given."""

    def __init__(self):
        self.tokens = 0

    def pooled_states(self, inputs, *_):
        self.tokens += len(inputs.values)
        return np.ones((len(inputs), 768), np.float32)

    def states(self, inputs, layers, positions, word_sizes):
        self.tokens += len(inputs.values)
        return np.ones((len(word_sizes), 768), np.float16)


def overhead(options):
    """What the CPU does around the network, which limits a GPU."""
    lines = _distinct_hansards(options)
    words, ids = number_rows(list(map(str.split, lines)))

    def encode_words(model):
        for rows in np.array_split(np.arange(len(ids)), 20):
            model.encode_text(words, ids.take(rows), pooled=True)

    def rows():
        for name, encode in ("Sentences", lambda model: model.encode(lines)), ("Words", encode_words):
            network = _NoNetwork()
            with patch("bitextkit.vectors.encoder.open_backend", return_value=network):
                model = bk.Encoder("labse", device="cpu")
            model.encode([])  # This loads the tokeniser.
            start = time.perf_counter()
            encode(model)
            yield name, f"{round(network.tokens / (time.perf_counter() - start), -4):,.0f}"

    table(f"LaBSE without its network, on {len(lines):,} sentences", ["Vectors of", "Tokens a second"], rows())


def _folders(options, split="test"):
    return [gold.parent for gold in sorted(options.data.glob(f"words/*/{split}.gold")) if gold.stat().st_size]


def _aer(links, gold):
    return 100 * bk.evaluate_words(links, gold, gold_base=0, gold_swapped=False)["aer"]


def _aer_by_set(options, path, golds):
    """Score links for several sets, one after the other."""
    lines = iter(read_lines(path))
    return [
        _aer(write_lines(options.scratch / "part", [next(lines) for _ in read_lines(gold)]), gold) for gold in golds
    ]


def _joined(options, split, most):
    """Write the first pairs of every set into one corpus. Return its two files, and each set's gold."""
    folders = _folders(options, split)
    files = [
        write_lines(
            options.scratch / f"joined.{side}",
            [line for folder in folders for line in read_lines(folder / f"{split}.{side}")[:most]],
        )
        for side in SIDES
    ]
    golds = [
        write_lines(options.scratch / f"{folder.name}.gold", read_lines(folder / f"{split}.gold")[:most])
        for folder in folders
    ]
    return files, golds


def _link(options, files, *arguments, env=None):
    """Align the words of two tokenised files into the scratch file "links". Return the cost."""
    return ours("words", *files, "--tokenized", "-o", options.scratch / "links", *arguments, env=env)


def precision(options):
    files, golds = _joined(options, "dev", 50)

    def aer(name, precision):
        settings = "--encoder", name, "--precision", precision
        _link(options, files, "--method", "argmax", *settings, env=options.vector_cache)
        return f"{np.mean(_aer_by_set(options, options.scratch / 'links', golds)):.1f}"

    rows = ([name, aer(name, "float32"), aer(name, "int8")] for name in ("labse", "mbert", "xlmr"))
    table("Argmax: mean AER on the first 50 dev pairs of each set", ["Encoder", "float32", "int8"], rows)


def _similarity(options, files, method, env=None):
    return _link(options, files, "--method", method, "--encoder", "mbert", env=env)


def simalign(options):
    files, golds = _joined(options, "test", 100)
    outputs = [options.scratch / method for method in SIMILARITY]
    kept = PeerOutputs("simalign", [HERE / "peers/run_simalign.py", *files], outputs)
    if options.peers and not kept.restore():
        neural_peer("run_simalign.py", *files, options.scratch, *SIMILARITY)
        kept.keep()

    def rows():
        for method in SIMILARITY:
            _similarity(options, files, method, options.vector_cache)
            errors = np.array(_aer_by_set(options, options.scratch / "links", golds))
            cells = [method, f"{errors.mean():.1f}"]
            if options.peers:
                peer_errors = np.array(_aer_by_set(options, options.scratch / method, golds))
                cells += [f"{peer_errors.mean():.1f}", f"{(errors - peer_errors).max():+.1f}"]
            yield cells

    headings = ["Method", "AER", *["simalign's AER", "Our worst set, less simalign"] * options.peers]
    table("SimAlign with mBERT: mean AER on the first 100 test pairs of each set", headings, rows())


def simalign_speed(options):
    """Both run their quickest method."""
    files, _ = _joined(options, "test", 25)
    costs = {"argmax": _similarity(options, files, "argmax")}
    if options.peers:
        costs["simalign package, argmax"] = neural_peer("run_simalign.py", *files, options.scratch, "argmax")
    rows = [[name, *cost_cells(cost, costs["argmax"])] for name, cost in costs.items()]
    table(
        f"SimAlign with mBERT: the cost of {len(read_lines(files[0])):,} pairs",
        ["Aligner", "Seconds", "Peak MB", "Time over ours"],
        rows,
    )


def _parallel(folder):
    couples = [[folder / name.format(side) for side in SIDES] for name in ("dev.{}", "train.{}.gz")]
    return [
        item for files in couples if files[0].exists() and files[0].stat().st_size for item in ("--parallel", *files)
    ]


def words(options):
    def aer(folder, *arguments):
        _link(options, [folder / "test.src", folder / "test.tgt"], *arguments, env=options.vector_cache)
        return _aer(options.scratch / "links", folder / "test.gold")

    rows = (
        [
            folder.name,
            aer(folder, *_parallel(folder)),
            aer(folder, *_parallel(folder), *LABSE),
            aer(folder, "--method", "argmax", *LABSE),
        ]
        for folder in _folders(options)
    )
    table("Words with LaBSE: test AER in percent", ["Set", "auto", "auto with LaBSE", "LaBSE alone"], with_mean(rows))


def sample(options):
    """The test pairs are a small part of a corpus, of which the encoder sees a tenth."""

    def rows():
        for name in ("czenali-en-cs", "kftt-ja-en", "tsinghua-zh-en", "xlwa-en-hu"):
            folder = options.data / "words" / name
            test, train = (
                [read_lines(folder / pattern.format(side)) for side in SIDES] for pattern in ("test.{}", "train.{}.gz")
            )
            files = [
                write_lines(options.scratch / side, lines)
                for side, lines in zip(SIDES, map(add, test, train), strict=True)
            ]
            pairs = len(test[0]) + len(train[0])
            cells = [name, f"{pairs:,}"]
            for arguments in [(), (*LABSE, "--encoder-sample", pairs // 10)]:
                cost = _link(options, files, *arguments)
                cells += [
                    f"{_aer_by_set(options, options.scratch / 'links', [folder / 'test.gold'])[0]:.1f}",
                    cost_cells(cost)[0],
                ]
            yield cells

    table("Words: learning from an encoded tenth", ["Set", "Pairs", "AER", "Seconds", "AER with it", "Seconds"], rows())


class _HalfKnowing:
    """LaBSE, which sees most words of some texts in a cipher, as if it hardly knew their language."""

    _CIPHER = str.maketrans(string.ascii_lowercase, "qwertyuiopasdfghjklzxcvbnm")

    def __init__(self, encoder, texts):
        self._encoder = encoder
        self._texts = set(map(str.strip, texts))

    def _hidden(self, match):
        word = match[0]
        is_known = word[0].isupper() or zlib.crc32(word.encode()) % 100 < 15
        return word if is_known else word.translate(self._CIPHER)

    def encode(self, texts):
        return self._encoder.encode(
            [re.sub(r"\w+", self._hidden, text) if text in self._texts else text for text in texts]
        )


def sentences(options):
    names = ["textberg-de-fr", "mac-zh-en", "parice-en-is", "subtitles-en-de"]

    def scores(name):
        folder = gold_folder(options, name)
        pairs = [(read_lines(path), read_lines(path.with_suffix(".tgt"))) for path in sorted(folder.glob("*.src"))]
        gold = list(map(bk.read_beads, sorted(folder.glob("*.gold"))))

        def f1(**settings):
            return f"{bk.evaluate_sentences(bk.align_sentences(pairs, **settings), gold)['strict']['f1']:.3f}"

        half_knowing = _HalfKnowing(labse, [line for _, target in pairs for line in target])
        vecalign = f1(encoder=labse, method="vecalign") if name == names[0] else ""
        return name, f1(), f1(encoder=labse), f1(encoder=half_knowing), vecalign

    with patch.dict(os.environ, options.vector_cache):
        labse = bk.Encoder("labse")
        headings = ["Set", "No encoder", "LaBSE", "LaBSE, half knowing the target", "`vecalign`"]
        table("Sentences with LaBSE: strict F1", headings, map(scores, names))


def bertalign(options):
    """It would take a quarter of an hour for all seven articles."""
    folder = options.scratch / "articles"
    folder.mkdir()
    for kind in ("src", "tgt", "gold"):
        shutil.copy(gold_folder(options, "textberg-de-fr") / f"test0.{kind}", folder)
    reference = align_ours(options, folder, *LABSE)
    rows = [["auto with LaBSE", score_beads(options, folder), *cost_cells(reference, reference)]]
    if options.bertalign:
        cost = align_peer(options, "bertalign", folder, options.bertalign)
        rows.append(["Bertalign", score_beads(options, folder), *cost_cells(cost, reference)])
    table("The first article of textberg-de-fr", ["Aligner", "Strict F1", "Seconds", "Peak MB", "Time over ours"], rows)


def static(options):
    """Train English vectors on one half of the Hansards and French on the other, so that they share no sentence."""

    def trained(half):
        lines = read_lines(options.data / f"corpora/hansards-en-fr/train.{SIDES[half]}.gz")
        middle = len(lines) // 2
        return bk.train_word_vectors(line.lower().split() for line in lines[half * middle : (half + 1) * middle])

    vectors = list(parallel_map(trained, (0, 1)))
    known = set(vectors[1].words)
    translations = defaultdict(set)
    for english, french in map(str.split, read_lines(options.data / "dictionaries/muse-eng-fra.tsv")):
        if english != french and french in known:
            translations[english].add(french)
    common = [word for word in vectors[0].words if word in translations][:3000]
    asked = common[::2]
    seeds = [(word, french) for word in common[1::2] for french in sorted(translations[word])]
    folder = options.data / "words/hansards-en-fr"
    test = bk.read_bitext(folder / "test.src", folder / "test.tgt", tokenized=True)

    def rows():
        starts = {"Unsupervised": {}, "Identical words": {"start": "identical"}, "A dictionary": {"dictionary": seeds}}
        for name, settings in starts.items():
            start = time.perf_counter()
            mapped = bk.map_vectors(*vectors, **settings)
            seconds = time.perf_counter() - start
            answers = zip(asked, bk.nearest_words(asked, *mapped), strict=True)
            right = np.mean([french in translations[english] for english, french in answers])
            methods = [kind(mapping="none", lowercase=True) for kind in (bk.Argmax, bk.Itermax, bk.Match)]
            with warnings.catch_warnings(action="ignore", category=bk.BitextkitWarning):
                links = [bk.train_words(test, method=method, vectors=mapped).align_all(test) for method in methods]
            yield (
                name,
                f"{seconds:.0f}",
                f"{100 * right:.1f}",
                *(f"{_aer(of_method, folder / 'test.gold'):.1f}" for of_method in links),
            )

    headings = ["Start", "Seconds to map", "Right translations, %", *(f"AER, {method}" for method in SIMILARITY)]
    table(f"Static vectors, English to French: {len(asked):,} common words, and hansards-en-fr", headings, rows())
