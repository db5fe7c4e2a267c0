import pytest
from made_up import sentence_pairs, sides

PAIRS = sentence_pairs(300, seed=5)
SAMPLED = "--method anymalign --samples 500"


@pytest.mark.parametrize(
    ("command", "sharded"),
    [
        *((f"phrases {options}", False) for options in ("", SAMPLED, f"{SAMPLED} --extract", "--links links --prune")),
        *((f"lexicon --to full {options}", False) for options in ("--terms", SAMPLED, "--method llr", "--links links")),
        ("lexicon --links links --to f2e", False),
        ("lexicon --links links --to f2e", True),
        ("phrases --links links --memory 1MB", True),
    ],
)
def test_a_pair_too_long_to_align_is_named_and_counts_as_an_empty_one(cli, write, request, command, sharded):
    def run(pair):
        pairs = [*PAIRS[:100], pair, *PAIRS[100:]]
        links = [" ".join(f"{n}-{n}" for n in range(1, len(source.split()))) for source, _ in pairs]
        write("links", links)
        name, *options = command.split()
        return cli(name, *map(write, "ab", sides(pairs)), *options)

    expected = run(("", "")).lines
    if sharded:
        request.getfixturevalue("tiny_shards")
    result = run([f"{text} " * 1700 for text in PAIRS[0]])
    assert len(expected) > 50 and result.lines == expected
    assert result.err.count("Line 101 is too long") == 1
