"""Reading and preparing line-parallel text. A corpus is a list of (source, target) lines."""

import bitextkit as bk


def read_corpus(folder, pattern="train.{}.gz"):
    """The `pattern` names a side's file, given "src" or "tgt"."""
    bitext = bk.read_bitext(folder / pattern.format("src"), folder / pattern.format("tgt"))
    return list(zip(bitext.sources, bitext.targets, strict=True))


def sides(corpus):
    return [[pair[side] for pair in corpus] for side in (0, 1)]


def tokenize(corpus):
    """Put blanks between the tokens."""
    return list(zip(*(bk.preprocess(lines).sentences for lines in sides(corpus)), strict=True))


def lowercase(corpus):
    return [(source.lower(), target.lower()) for source, target in corpus]


def as_tokenized(corpus):
    return bk.Bitext.from_lines(*sides(corpus), tokenized=True)


def spread(corpus, size):
    """Return at most `size` pairs, from all over the corpus."""
    size = min(size, len(corpus))
    return [corpus[n * len(corpus) // size] for n in range(size)]


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def unseen(test, training):
    """Return the test pairs of which neither side is a training line or repeats, going by letters and digits."""
    seen, kept = {letters(line) for pair in training for line in pair}, []
    for pair in test:
        if seen.isdisjoint(keys := list(map(letters, pair))):
            kept.append(pair)
            seen.update(keys)
    return kept
