"""Long random sittings at the review page, beside a model of what the person has decided.

Every word of the text is different, so the model can name rows and links by their words.
"""

import json
import random
from itertools import count

import pytest
from browsers import new_page

import bitextkit as bk

STEPS = 150
SIDES = ("source", "target")
REGROUPING = "m m s s ] [ Shift+ArrowUp Shift+ArrowDown Alt+ArrowUp Alt+ArrowDown".split()
# Downloads are caught in the page, which is much quicker than through files.
CATCH_DOWNLOADS = """
URL.createObjectURL = (blob) => ((window.downloaded = blob), "blob:caught");
HTMLAnchorElement.prototype.click = () => {};
window.pressForFile = (id) => (document.getElementById(id).click(), window.downloaded.text());
"""


def words(row, side):
    return [word for sentence in row[side] for word in sentence["text"].split()]


def all_words(row):
    return frozenset(words(row, "source") + words(row, "target"))


def links(row):
    cells = (link.replace("?", "-").split("-") for link in row.get("links", "").split())
    return {(words(row, "source")[int(i)], words(row, "target")[int(j)]) for i, j in cells}


def visible(rows):
    """The rows without the page's own notes."""
    fields = ("score", "state", "links", "links_checked", "recheck", "mended")
    return [([words(row, side) for side in SIDES], [row.get(name) for name in fields]) for row in rows]


class Sitting:
    def __init__(self, page, rng):
        self.page = page
        self.rng = rng
        self.rows = self.read()
        self.words = {side: {word for row in self.rows for word in words(row, side)} for side in SIDES}
        self.confirmed = set()
        self.checked_links = set()

    def saved(self):
        return self.page.evaluate("pressForFile('save')")

    def read(self):
        return json.loads(self.saved())["rows"]

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def step(self):
        at = self.rng.randrange(len(self.rows))
        side = self.rng.choice(SIDES)
        self.page.evaluate("(cell) => document.querySelector(cell).focus()", f'[data-at="{at}"] > [data-side={side}]')
        actions = [self.regroup] * 6 + [self.confirm, self.check, self.link, self.gap, self.undo, self.edit, self.cut]
        action = self.delete if self.rows[at].get("state") == "deleted" else self.rng.choice([*actions, self.delete])
        action(self.rows[at], side)
        self.rows = self.read()
        self.verify()

    def regroup(self, *_):
        self.press(self.rng.choice(REGROUPING))

    def delete(self, *_):
        self.press("Delete")

    def undo(self, *_):
        self.press(self.rng.choice(REGROUPING))
        if self.read() != self.rows:
            self.press("Control+z")
            assert self.read() == self.rows

    def gap(self, row, side):
        if row[side]:
            self.press("]", "[")
            assert visible(self.read()) == visible(self.rows)

    def confirm(self, row, _):
        self.press("Enter")
        if row.get("state"):
            self.confirmed = {group for group in self.confirmed if not group & all_words(row)}
        else:
            self.confirmed.add(all_words(row))

    def check(self, row, _):
        self.press("k")
        if row.get("links_checked"):
            self.checked_links = {link for link in self.checked_links if all_words(row).isdisjoint(link)}
        else:
            self.checked_links |= links(row)

    def link(self, row, _):
        if words(row, "source") and words(row, "target"):
            link = tuple(self.rng.choice(words(row, side)) for side in SIDES)
            self.page.evaluate("(cell) => document.querySelector(cell).focus()", f'[aria-label^="{", ".join(link)}:"]')
            self.press("1")
            self.checked_links |= links(row) | {link}

    def edit(self, row, side):
        """Respell the first sentence's first word, and delete its last if it has several."""
        if not row[side]:
            return
        first, *middle = row[side][0]["text"].split()
        gone = middle.pop() if middle else None
        self.press("e")
        self.page.fill("#editor textarea", " ".join([first + "x", *middle]))
        self.press("Enter")

        def edited(group):
            return [word + "x" * (word == first) for word in group if word != gone]

        self.words[side] = set(edited(self.words[side]))
        self.confirmed = {frozenset(edited(group)) for group in self.confirmed}
        self.checked_links = {tuple(edited(link)) for link in self.checked_links if gone not in link}

    def cut(self, row, side):
        if row[side] and (offset := row[side][0]["text"].find(" ")) > 0:
            self.press("e")
            self.page.evaluate("(offset) => document.activeElement.setSelectionRange(offset, offset)", offset)
            self.press("Shift+Enter")

    def verify(self):
        for side in SIDES:
            assert sorted(word for row in self.rows for word in words(row, side)) == sorted(self.words[side])
        for row in self.rows:
            here = all_words(row)
            due = {link for link in self.checked_links if here.issuperset(link)}
            assert due <= links(row)
            assert not due or row.get("links_checked") or row.get("recheck")
            if here and here in self.confirmed:
                assert row.get("state")
            if row.get("state") == "confirmed":
                assert here == frozenset().union(*(group for group in self.confirmed if group <= here))

    def export(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        return self.page.evaluate("downloaded.text()").splitlines()


def decisions(review):
    def decision(row):
        texts = [[sentence.text for sentence in side] for side in row.sides]
        return texts, row.state, row.links_checked, sorted(row.links) if row.has_checked_links else []

    return sorted(decision(row) for row in review if row.decided and any(row.sides))


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_and_the_commands_read_what_the_page_shows(browser, cli, write, tmp_path, seed):
    rng = random.Random(seed)
    numbers = count(100)

    def new_word():
        return "".join(rng.choices("bdgklmnpst", k=3)) + str(next(numbers)) + "".join(rng.choices("aeiou", k=3))

    lengths = [rng.randint(2, 6) for _ in range(12)]
    documents = [[" ".join(new_word() for _ in range(length)) for length in lengths] for _ in SIDES]
    aligned = bk.align_sentences(*documents, method="gale-church")
    bk.review(aligned, links=write("links", ["0-0 0?1 1-1"] * len(aligned))).write(tmp_path / "page.html")
    with new_page(browser, viewport={"width": 1200, "height": 4000}) as page:
        page.add_init_script(CATCH_DOWNLOADS)
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("[role=gridcell]:focus")
        sitting = Sitting(page, rng)
        for _ in range(STEPS):
            sitting.step()
        assert sitting.confirmed and sitting.checked_links
        saved = write("review.json", sitting.saved())
        page.reload()
        page.wait_for_selector("[role=gridcell]:focus")
        assert sitting.saved() == saved.read_text()
        review = bk.read_review(saved)
        shown = page.locator("#rows p").all_text_contents()
        assert shown == [sentence.text for row in review for side in row.sides for sentence in side]
        page.click("#export")
        review.good.write("good.json")
        assert sitting.export("TSV") == cli("convert", "good.json", "--to", "tsv").lines
        assert sitting.export("Beads") == cli("convert", saved, "--to", "beads").lines
        if review.checked:
            assert len(sitting.export("Gold links")) == len(review.checked)
    assert all((row.probability == 1) == (row.state == "confirmed" and row.paired) for row in review)
    assert decisions(bk.review(review, realign=True)) == decisions(review)
    fixed = bk.review(bk.align_sentences(*documents, method="gale-church", fixed=review))
    assert decisions(fixed) == decisions(review)
    for number, side in enumerate(SIDES):
        assert sorted(word for row in fixed for word in row.words(number)) == sorted(sitting.words[side])
