import random
from dataclasses import replace

import pytest
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.cli.main import build_parser

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")


def bitext(pairs, source=None, target=None):
    return replace(bk.Bitext.from_lines(*zip(*pairs, strict=True)), source_language=source, target_language=target)


def texts(corpus):
    return list(zip(corpus.sources, corpus.targets, strict=True))


def documents(sizes):
    return bk.read_bitext(
        [
            {"en": f"source {name} x{line}", "de": f"Ziel {name} x{line}", "document": f"d{name}"}
            for name, size in enumerate(sizes)
            for line in range(size)
        ]
    )


def test_any_formats_are_joined_without_repeats(cli, write, tmp_path):
    write("a.tsv", ["Yes.\tJa.\t0.9", "Lonely.\t", "Yes.\tJawohl."])
    bitext([("Nein.", "No."), ("ja", "yes")], "de", "en").write(tmp_path / "b.tmx")
    write("c.de", ["Danke."])
    write("c.en", ["Thanks."])
    result = cli("merge", "a.tsv", "b.tmx", "c.de", "c.en", "--source-lang", "en")
    assert result.lines == [
        "Yes.\tJa.\t0.9000",
        "Yes.\tJawohl.\t1.0000",
        "No.\tNein.\t1.0000",
        "Thanks.\tDanke.\t1.0000",
    ]
    assert "1 with an empty side, 1 repeated" in result.err


def test_later_bitexts_run_the_way_of_the_first():
    merged = bk.merge_bitexts([bitext([("Yes", "Ja")], "en-US", "de"), bitext([("Nein", "No")], "de", "en-GB")]).corpus
    assert (texts(merged), merged.source_language) == ([("Yes", "Ja"), ("No", "Nein")], "en")
    with pytest.raises(bk.BitextkitError, match=r"en-fr.*en-de"):
        bk.merge_bitexts([bitext([("Yes", "Ja")], "en", "de"), bitext([("No", "Non")], "en", "fr")])


@pytest.mark.parametrize("languages", [{}, {"source_language": "en", "target_language": "fil"}])
def test_without_codes_the_words_show_the_direction(languages):
    pairs = list(dict.fromkeys(sentence_pairs(120)))
    merged = bk.merge_bitexts([pairs[:60], [pair[::-1] for pair in pairs[60:]]], **languages).corpus
    assert texts(merged) == pairs
    assert merged.source_language == languages.get("source_language")


def test_what_shares_a_side_with_a_test_set_is_left_out(cli, write, tmp_path):
    write("a.tsv", ["One.\tEins.", "Two.\tZwei.", "Three.\tDrei.", "Four.\tVier."])
    bitext([("un", "one")], "fr", "en").write(tmp_path / "french.tmx")
    write("test.de", ["Zwei!"])
    write("many.tsv", ["en\tfr\tde", "3\ttrois\tDrei."])
    excluded = [word for name in ("french.tmx", "test.de", "many.tsv") for word in ("--exclude", name)]
    assert cli("merge", *excluded, "a.tsv", "--source-lang", "en", "--target-lang", "de").lines == [
        "Four.\tVier.\t1.0000"
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_keeps_documents_whole(seed):
    corpus = documents(random.Random(seed).choices(range(1, 30), k=60))
    merged = bk.merge_bitexts(corpus, split=(50, 100))
    parts = merged.corpus, merged.dev, merged.test
    assert sorted(pair for part in parts for pair in texts(part)) == sorted(texts(corpus))
    assert sum(len({bead.source_document for bead in part}) for part in parts) == 60
    assert abs(len(merged.dev) - 50) <= 5 and abs(len(merged.test) - 100) <= 5
    assert set(texts(bk.merge_bitexts(corpus[::-1], split=(50, 100)).test)) == set(texts(merged.test))


def test_no_text_is_in_two_parts():
    corpus = documents([5] * 6)
    common = [{"en": "Contents", "de": f"Inhalt x{name}", "document": f"d{name}"} for name in range(6)]
    merged = bk.merge_bitexts([corpus, common], split=(6, 6))
    assert (len(merged.corpus), len(merged.dev), len(merged.test), sum(merged.left_out.values())) == (24, 5, 5, 2)
    nameless = bk.merge_bitexts([texts(corpus), [(row["en"], row["de"]) for row in common]], split=(12, 12))
    assert nameless.corpus.sources.count("Contents") == 6 and not any(nameless.left_out.values())


def test_one_document_is_cut_into_stretches():
    with pytest.warns(bk.BitextkitWarning, match="only 1 document"):
        merged = bk.merge_bitexts(documents([200]), split=(20, 40))
    assert (len(merged.corpus), len(merged.dev), len(merged.test)) == (140, 20, 40)


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ("-o all.tsv.gz", "all.dev.tsv.gz"),
        ("-o all", "all.dev.tsv"),
        ("-o data/ --to parquet", "data/dev.parquet"),
        ("-o all --to moses", "all.dev.en all.dev.de"),
    ],
)
def test_the_names_of_the_three_files(cli, tmp_path, options, written):
    documents([4] * 5).write(tmp_path / "a.tmx")
    assert cli("merge", "a.tmx", "--split", 4, 8, *options.split()).code == 0
    sizes = [len(bk.read_bitext(*written.replace("dev", part).split())) for part in ("train", "dev", "test")]
    assert sizes == [8, 4, 8]


def test_bad_requests(cli, write):
    write("a.train.tsv", ["One.\tEins.", "Two.\tZwei."])
    write("a.en", ["One."])
    assert "also an input" in cli("merge", "a.train.tsv", "--split", 1, 0, "-o", "a.tsv").error
    assert "also an input" in cli("merge", "a.train.tsv", "-o", "a.train.tsv").error
    assert "with -o" in cli("merge", "a.train.tsv", "--split", 1, 0).error
    assert "Ask for fewer" in cli("merge", "a.train.tsv", "--split", 1, 1, "-o", "b").error
    assert "two numbers" in cli("merge", "a.train.tsv", "--split", -1, 1, "-o", "b").error
    assert "other side" in cli("merge", "a.en", "a.train.tsv").error
    assert "Cannot read" in cli("merge", "a.train.tsv", "--exclude", "missing.tsv").error


def test_text_that_waits_on_disk_gives_the_same(tmp_path, monkeypatch):
    documents([7] * 20).write(tmp_path / "a.tmx")
    in_memory = bk.merge_bitexts([tmp_path / "a.tmx"] * 2, split=(14, 14))
    monkeypatch.setattr("bitextkit.sharding.paged.PAGE_ITEMS", 16)
    with bk.use_resources(memory="100MB"):
        on_disk = bk.merge_bitexts([tmp_path / "a.tmx"] * 2, split=(14, 14))
    assert not isinstance(on_disk.corpus.sources, list | tuple)
    assert list(on_disk.corpus) == list(in_memory.corpus)


@pytest.mark.parametrize(
    ("line", "parallel"),
    [
        ("--parallel p.en p.de c.en c.de", [["p.en", "p.de"]]),
        ("--parallel p.tsv c.en c.de", [["p.tsv"]]),
        ("--parallel p.txt c.en c.de -q", [["p.txt"]]),
        ("c.en c.de --parallel p.tsv --parallel p.en p.de", [["p.tsv"], ["p.en", "p.de"]]),
    ],
)
def test_parallel_takes_one_file_or_two(cli, write, line, parallel):
    write("p.en", ["One."])
    write("p.de", ["Eins."])
    write("p.tsv", ["One.\tEins."])
    write("p.txt", ["One. ||| Eins."])
    arguments = build_parser().parse_args(["words", *line.split()])
    assert (arguments.parallel, arguments.corpus, arguments.target) == (parallel, "c.en", "c.de")


def test_parallel_text_teaches_the_same_in_any_format(cli, write, tmp_path):
    pairs = sentence_pairs(100)
    bitext(pairs[:3]).write(tmp_path / "c.tsv")
    bitext(pairs[3:]).write(tmp_path / "p", "lines")
    (tmp_path / "out").mkdir()
    bitext([pair[::-1] for pair in pairs[3:]], "fil", "en").write(tmp_path / "out/corpus.tmx")
    command = "words", "c.tsv", "--method", "ibm1", "--to", "jsonl", "--source-lang", "en"
    taught = cli(*command, "--parallel", "p.src", "p.tgt").lines
    assert cli(*command, "--parallel", "out").lines == taught != cli(*command).lines
