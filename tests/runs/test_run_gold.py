from pathlib import Path

import bitextkit as bk


def test_a_run_saves_a_model_that_has_learnt_from_gold(cli, examples, write):
    texts = write("a", ["Drink clean water"]), write("b", ["Uminom ng malinis na tubig"])
    assert "no review file" in cli("run", *examples, "-o", "out", "--gold", "a").error
    assert not Path("out/corpus.tsv").exists()
    cli("run", *examples, "-o", "out", "--gold", *texts, write("links", ["0-0 1-2 1-3 2-1 2-4"]))
    links = bk.load_model("out/words.model").align_all([("Drink clean water", "Uminom ng malinis na tubig")])
    assert links.scored_cells(0) == [(0, 0, 1), (1, 2, 1), (1, 3, 1), (2, 1, 1), (2, 4, 1)]
