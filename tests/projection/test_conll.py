import pytest

import bitextkit as bk
from bitextkit.formats.alignments.conll import read_conll

CONLLU = "1 Call call VERB _ _ 0 root _ {}\n1.1 go _ _ _ _ _ _ _ _\n2 Maria Maria PROPN _ _ 1 obj _ {}\n"
CONLLU = CONLLU.replace(" ", "\t")


@pytest.mark.parametrize(
    "content",
    [
        "# sent_id = 1\n# text = Call O\nCall\tO\nMaria\tB-PER\n\n",
        "# newdoc\n\n# id 7\tdomain=en\nCall _ _ O\nMaria _ _ B-PER",
        "1\tCall\tO\n2\tMaria\tB-PER\n",
        "0 Call O\n1 Maria B-PER\n",
        "# text = Call Maria\n1\tCall\tO\t-\t-\n2\tMaria\tB-PER\t-\tann\n",
        "Call   VB  B-VP  O \nMaria  NNP B-NP  B-PER\n \t\n",
        "Call\tO\t0.9\nMaria\tB-PER\t0.8\n",
        "1\tCall\t\tO\t\n2\tMaria\tNNP\tB-PER\t\n",
        CONLLU.format("O", "B-PER"),
    ],
)
def test_layouts(write, content):
    assert read_conll(write("in", content)) == (["Call Maria"], [["O", "B-PER"]])


@pytest.mark.parametrize(
    ("content", "text", "labels"),
    [
        ("#manila\tB-LOC\n#\tO\n=\tO\n", "#manila # =", "B-LOC O O"),
        ("1\tO\n2\tO\n", "1 2", "O O"),
        ("1 CD O\nMay NNP B-DATE\n", "1 May", "O B-DATE"),
        (
            "to see\tO\nSan Juan\tB-LOC\nSan Jose City\tS-LOC\n",
            "to see San Juan San Jose City",
            "O O B-LOC I-LOC B-LOC I-LOC E-LOC",
        ),
    ],
)
def test_tokens_that_look_like_something_else(write, content, text, labels):
    assert read_conll(write("in", content)) == ([text], [labels.split()])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONLLU.format("_", "_"), "is CoNLL-U"),
        ("1\tAnn\tB-NP\tB-PER\n", "columns 3, 4"),
        ("Call O\nSan Juan B-LOC\n", "line 2 has 3 columns"),
        ("a\tO\n\nb\tO\nc\n", "line 4 has no label"),
        ("a\tO\n\nb\tO\nc\tPER\n", 'line 4: "PER" is not a BIO label'),
    ],
)
def test_what_is_unclear_is_refused(write, content, message):
    with pytest.raises(bk.BitextkitError, match=message):
        read_conll(write("in", content))


def test_universal_ner_is_projected(cli, write):
    source = write("in.iob2", "# sent_id = s1\n1\tNora\tB-PER\t-\t-\n2\tleft\tO\t-\t-\n\n")
    result = cli(
        "project", "labels", source, write("target", ["Umalis si Nora"]), "--links", write("links", ["0-2 1-0"])
    )
    assert result.lines == ["Umalis\tO", "si\tO", "Nora\tB-PER", ""]
