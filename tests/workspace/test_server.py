"""The workspace through its addresses, without a browser."""

import io
import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from browsers import eventually
from made_up import sentence_pairs
from translate.storage.tbx import tbxfile
from translate.storage.tmx import tmxfile

import bitextkit as bk
from bitextkit.formats.alignments.review_json import parse_review, review_lines
from bitextkit.workspace.aligning import NamedModel
from bitextkit.workspace.folder import Workspace
from bitextkit.workspace.messages import for_screen
from bitextkit.workspace.server import create_app
from bitextkit.workspace.service import ReviewService

STORED = Path(__file__).parent.parent / "stored"
PAIRS = [("The water is clean.", "Malinis ang tubig."), ("The water is cold.", "Malamig ang tubig.")] * 3


class Client:
    def __init__(self, folder, **options):
        self.service = ReviewService(Workspace(folder), **options)
        self.http = create_app(self.service).test_client()
        self.home = f"/{self.service.workspace.key}/"

    def get(self, path, **options):
        return self.http.get(self.home + path, **options)

    def post(self, path, data=None, **options):
        return self.http.post(self.home + path, data=data, **options)

    def entries(self):
        return self.get("jobs").json["jobs"]

    def settled(self, job_id):
        return eventually(
            lambda: [job for job in self.entries() if job["id"] == job_id and job["state"] != "aligning"]
        )[0]

    def send(self, source, target, **fields):
        """Each side maps names to texts."""
        data = {"source-language": "en", "target-language": "fil", **fields}
        for side, files in (("source", source), ("target", target)):
            data[side] = [
                (io.BytesIO(text if isinstance(text, bytes) else text.encode()), name) for name, text in files.items()
            ]
        return self.post("documents", data)

    def align(self, source, target, **fields):
        return self.settled(self.send(source, target, **fields).json["id"])

    def job(self, entry):
        return self.service.workspace.job(entry["id"])

    def save(self, job, start, count, rows, revision=None):
        text = "\n".join(review_lines(replace(job.review(), rows=rows)))
        query = {"revision": revision or job.revision(), "start": start, "count": count}
        return self.post(f"jobs/{job.id}/rows", text, query_string=query)

    def confirm(self, job, number, revision=None):
        return self.save(job, number, 1, [job.review()[number]._replace(state="confirmed")], revision)


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path / "workspace")


@pytest.fixture
def clinic(examples):
    return [{"clinic.txt": (side / "clinic.txt").read_text("utf-8")} for side in examples]


def confirmed(job):
    return [number for number, row in enumerate(job.review()) if row.state == "confirmed"]


def test_the_server_answers_only_its_own_pages(client, clinic, monkeypatch):
    assert client.get("").headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    for path in ("/", "/wrong/jobs"):
        refusal = client.http.get(path)
        assert refusal.status_code == 403 and client.service.workspace.key not in refusal.text
    assert client.post("pair", headers={"Origin": "http://other.test"}).status_code == 403
    assert client.get("jobs", headers={"Host": "other.test"}).status_code == 400
    assert client.get("jobs/../revision").status_code == client.get("jobs/none/").status_code == 404
    for name in ("../../x.txt", "/x.txt", ".."):
        assert "cannot be the name" in client.send({name: "One."}, clinic[1]).json["error"]
    monkeypatch.setattr("bitextkit.workspace.server._MOST_BYTES", 100)
    assert "too much" in Client(client.service.workspace.folder).send(*clinic).json["error"]
    assert not any(path.is_dir() for path in (client.service.workspace.folder / "jobs").iterdir())


def test_work_and_its_address_outlast_the_server_and_are_private(client, clinic, tmp_path):
    job = client.job(client.align(*clinic))
    client.confirm(job, 2)
    again = Client(tmp_path / "workspace")
    (entry,) = again.entries()
    assert again.home == client.home != Client(tmp_path / "another").home
    assert (entry["name"], entry["confirmed"], entry["model"]) == ("clinic.txt", 1, "learnt from this job")
    assert '"confirmed"' in again.get(f"jobs/{job.id}/").text.partition("</script>")[0]
    assert job.folder.parent.stat().st_mode & 0o077 == 0 and not job.documents_folder.exists()


def test_a_job_that_was_cut_off_is_finished_by_the_next_server(clinic, tmp_path, monkeypatch):
    with monkeypatch.context() as stopped:
        stopped.setattr("bitextkit.workspace.aligning.JobQueue.add", lambda *_: None)
        first = Client(tmp_path)
        innocent, fatal = (first.send(*clinic).json for _ in range(2))
        first.job(fatal).update(attempts=3)
    second = Client(tmp_path)
    assert second.settled(innocent["id"])["rows"] == 14
    assert "cut off 3 times" in second.settled(fatal["id"])["problem"]


def test_a_stored_job_opens_and_a_later_version_is_named(client):
    folder = shutil.copytree(STORED / "job-1", client.service.workspace.folder / "jobs/stored")
    (entry,) = client.entries()
    assert (entry["name"], entry["languages"], entry["confirmed"]) == ("clinic.txt", ["en", "fil"], 1)
    assert client.confirm(client.job(entry), 5).status_code == 200 and confirmed(client.job(entry)) == [2, 5]
    (folder / "job.json").write_text(json.dumps({"format": "bitextkit job", "version": 2}))
    assert "version 2" in client.entries()[0]["problem"]
    (folder / "job.json").write_text("{")
    assert "damaged" in client.entries()[0]["problem"]


def test_random_splices_give_the_rows_that_a_list_would(client):
    job = client.service.add_review(bk.review(PAIRS), "pairs")
    pool = list(job.review())
    rows = pool.copy()
    draw = random.Random(1)
    for _ in range(40):
        start = draw.randint(0, len(rows))
        count = draw.randint(0, len(rows) - start)
        new = draw.sample(pool, draw.randint(count == len(rows), 3))
        rows[start : start + count] = new
        assert client.save(job, start, count, new).json["revision"] == job.revision()
        assert list(job.review()) == rows
    assert client.save(job, len(rows), 1, []).status_code == 400


def test_a_stale_tab_is_refused_and_its_rows_become_a_copy(client):
    job = client.service.add_review(bk.review(PAIRS), "pairs")
    seen_by_both, second_tab = job.revision(), job.review()
    client.confirm(job, 0)
    assert client.confirm(job, 1, seen_by_both).status_code == 409

    def copy(rows):
        return client.post(f"jobs/{job.id}/copy?name=pairs", "\n".join(review_lines(rows))).json

    assert copy(job.review())["id"] == job.id
    kept = copy(replace(second_tab, rows=[second_tab[0], second_tab[1]._replace(state="confirmed")]))
    assert (confirmed(job), confirmed(client.job(kept)), kept["name"]) == ([0], [1], "pairs (copy)")


def test_opening_older_rows_or_removing_a_job_destroys_nothing(client):
    job = client.service.add_review(bk.review(PAIRS), "pairs")
    older = list(job.review())
    for number in (0, 1):
        client.confirm(job, number)
    client.save(job, 0, len(older), older)
    client.post(f"jobs/{job.id}/remove")
    (backup,) = client.service.workspace.folder.glob("removed/*/backups/*.json")
    assert not client.entries() and [row.state for row in bk.read_review(backup)][:3] == ["confirmed", "confirmed", ""]


@pytest.mark.parametrize("carry_over", [True, False])
def test_earlier_work_is_offered_for_a_renamed_and_changed_document(client, clinic, carry_over):
    earlier = client.job(client.align(*clinic))
    client.save(
        earlier, 3, 1, [earlier.review()[3]._replace(state="confirmed", links=[(0, 1, False)], links_checked=True)]
    )
    changed = {"final.txt": clinic[0]["clinic.txt"].rstrip().removesuffix(".") + " today."}
    offer = client.align(changed, clinic[1])
    assert (offer["state"], offer["earlier"]) == ("offering", earlier.id)
    client.post(f"jobs/{offer['id']}/offer", {"carry-over": "on"} if carry_over else {})
    job = client.job(client.settled(offer["id"]))
    assert confirmed(job) == [3] * carry_over and confirmed(earlier) == [3]
    assert (job.review()[3].links == [(0, 1, False)]) == job.review()[3].links_checked == carry_over


def test_other_text_gets_no_offer_and_a_model_of_its_own(client, clinic):
    first = client.align(*clinic)
    client.confirm(client.job(first), 0)
    second = client.align(*({"a.txt": " ".join(side)} for side in zip(*PAIRS, strict=True)))
    assert second["state"] == "ready"
    assert client.job(first).model_path.read_bytes() != client.job(second).model_path.read_bytes()
    pair = {"source": "The medicine is free.", "target": "Libre ang gamot."}
    answer = client.post("pair", pair | {"job": first["id"]}).json
    assert answer["model"] == "clinic.txt" and [1, 2] in [link[:2] for link in answer["links"]]


def test_many_files_with_long_names_make_one_job(client, examples):
    long_name = "မြန်မာ" * 17
    sides = [{f"{long_name}-{path.name}": path.read_bytes() for path in side.iterdir()} for side in examples]
    entry = client.align(sides[0] | {f"{long_name}.pdf": b"%PDF"}, sides[1])
    assert (f"{long_name}-clinic.txt",) * 2 in client.job(entry).review().documents
    assert len(client.job(entry).review().documents) == 3
    assert any(warning.startswith(f"Source: {long_name}.pdf") for warning in entry["warnings"])
    report = client.get(f"jobs/{entry['id']}/report").text
    assert f"{long_name}-clinic.txt" in report and entry["id"] not in report + "".join(entry["warnings"])


def test_what_cannot_make_a_job_is_named_in_the_words_of_the_page(client, clinic):
    saved = "\n".join(review_lines(bk.review(PAIRS)))
    assert "Open a saved review" in client.send({"review.json": saved}, clinic[1]).json["error"]
    assert "under Translation" in client.send(clinic[0], {}).json["error"]
    assert "same language" in client.send(*clinic, **{"target-language": "en"}).json["error"]
    assert "same text" in client.align(clinic[0], {"copy.txt": clinic[0]["clinic.txt"]})["problem"]
    assert client.align(clinic[0], {"broken.docx": "no zip"})["problem"].startswith("Translation: broken.docx")
    assert "no text" in client.align({"empty.txt": ""}, clinic[1])["problem"]
    opened = client.post("reviews", {"review": (io.BytesIO(saved.encode()), "review.json")}).json
    assert client.settled(opened["id"])["rows"] == len(PAIRS)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("a is in Zawgyi. To keep it as it is, use --encoding utf-8.", "a is in Zawgyi."),
        ("No partner. Give it a name, or list them with --pairs.", "No partner. Give it a name."),
        (
            "Whole. Put one on each line and use --presplit.",
            "Whole. Put one on each line and tick “Each line is a sentence”.",
        ),
        ("a --b.txt has no text.", "a --b.txt has no text."),
    ],
)
def test_advice_about_options_is_reworded_or_left_out(message, shown):
    assert for_screen(message) == shown


def test_an_outside_tool_reads_the_good_pairs_in_the_chosen_languages(client):
    pairs = [("Fish & <b>rice</b>.", "ငါးနှင့် ထမင်း။"), ("Wrong.", "غلط۔"), ("Alone.", ""), ("Mended.", "ٹھیک۔")]
    bitext = bk.Bitext.from_lines(*zip(*pairs, strict=True))
    bitext.scores[:] = [0.9, 0.1, 0, 0.1]
    job = client.service.add_review(bk.review(bitext), "mixed")
    client.confirm(job, 3)
    client.post(f"jobs/{job.id}/edit", {"name": "mixed", "source-language": "en", "target-language": "my"})
    memory = tmxfile.parsestring(client.get(f"jobs/{job.id}/tmx").data)
    assert [(unit.gettarget("en"), unit.gettarget("my")) for unit in memory.units] == [pairs[0], pairs[3]]


def test_the_glossary_is_of_the_pairs_that_are_good_now(tmp_path):
    def terms():
        units = tbxfile.parsestring(client.get(f"jobs/{job.id}/glossary.tbx").data).units
        return {unit.gettarget("en"): unit.gettarget("fil") for unit in units}

    things = {"typhoon": "bagyo", "hospital": "ospital", "medicine": "gamot", "library": "aklatan"}
    pairs = [(f"The {a} and the {b}.", f"Ang {things[a]} at ang {things[b]}.") for a, b in permutations(things, 2)]
    bitext = replace(bk.Bitext.from_lines(*zip(*pairs, strict=True)), source_language="en", target_language="fil")
    doubtful = [row for row, pair in enumerate(pairs) if "library" in pair[0]]
    bitext.scores[doubtful] = 0.1
    client = Client(tmp_path)
    job = client.service.add_review(bk.review(bitext), "things")
    assert terms()["typhoon"] == "bagyo" and "library" not in terms()
    for row in doubtful:
        client.confirm(job, row)
    assert terms()["library"] == "aklatan"
    assert client.get(f"jobs/{job.id}/glossary.xlsx").data.startswith(b"PK")
    short = client.service.add_review(bk.review(PAIRS[:1]), "short")
    assert "too little text" in client.get(f"jobs/{short.id}/glossary.xlsx").json["error"]


def test_typed_pairs_take_corrections_from_the_store_but_never_a_first_guess(tmp_path):
    def typed(model):
        client = Client(tmp_path, base=NamedModel(model, "given"), store=tmp_path / "memory.db")
        answer = client.post("pair", {"source": "a b", "target": "x y"}).json
        return client, [link[:2] for link in answer["links"]]

    straight = bk.train_words([("a b", "x y"), ("a", "x"), ("b", "y")] * 20)
    crossed = bk.train_words([("a b", "y x"), ("a", "y"), ("b", "x"), ("a b", "x y")] * 20)
    assert typed(straight)[1] == [[0, 0], [1, 1]]
    client, links = typed(crossed)
    assert links == [[0, 1], [1, 0]]
    rows = bk.review([("a b", "x y")])
    job = client.service.add_review(rows, "one")
    checked = replace(rows, rows=[rows[0]._replace(links=[(0, 0, True), (1, 0, True)], links_checked=True)])
    assert client.post(f"jobs/{job.id}/realign", "\n".join(review_lines(checked))).status_code == 200
    assert typed(crossed)[1] == [[0, 0], [1, 0]]


def test_typed_zawgyi_is_converted_and_said_to_be(tmp_path):
    unicode, zawgyi = "ကျွန်တော် ကျောင်းသို့ သွားသည်။", "ကၽြန္ေတာ္ ေက်ာင္းသို႔ သြားသည္။"
    client = Client(tmp_path, base=NamedModel(bk.train_words([("I go to school.", unicode)] * 5), "given"))
    clean, converted = (
        client.post("pair", {"source": "I go to school.", "target": text}).json for text in (unicode, zawgyi)
    )
    assert converted["links"] == clean["links"] != [] and converted["target"] == clean["target"]
    assert converted["warnings"] == ["The translation is in Zawgyi, and was converted to Unicode."]


def test_the_command_prints_the_same_address_at_every_start(write, tmp_path):
    corpus = write("pairs.tsv", ["\t".join(pair) for pair in PAIRS])
    command = [sys.executable, "-m", "bitextkit", "review", corpus, "--serve", "--port", "0", "--source-lang", "ceb"]
    paths = []
    for _ in range(2):
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | {"XDG_DATA_HOME": str(tmp_path)}
        ) as process:
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+(/\S+)", process.stdout.readline().decode())
                with build_opener(ProxyHandler({})).open(f"{address[0].partition('jobs/')[0]}jobs") as answer:
                    overview = json.load(answer)
            finally:
                process.send_signal(signal.SIGTERM)
        paths.append(address[1])
    assert paths[0] == paths[1] and [job["name"] for job in overview["jobs"]] == ["pairs.tsv"]
    assert overview["languages"] == ["ceb", None] and overview["folder"].startswith(str(tmp_path))


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("review", "--serve", "--workspace", "jobs", "--port", taken.getsockname()[1]).error


def test_a_correction_whose_text_is_gone_is_said_to_stay_behind(client, clinic):
    earlier = client.job(client.align(*clinic))
    for number in (2, 4):
        client.confirm(earlier, number)
    gone = earlier.review()[4].source[0].text
    offer = client.align({"new.txt": clinic[0]["clinic.txt"].replace(gone, "Something else.")}, clinic[1])
    client.post(f"jobs/{offer['id']}/offer", {"carry-over": "on"})
    entry = client.settled(offer["id"])
    assert entry["confirmed"] == 1 and entry["warnings"][-1].endswith("They stay in the earlier job.")


def test_the_other_rows_are_linked_as_the_checked_ones_are(tmp_path):
    client = Client(tmp_path)
    pairs = [(f"zu {source}", target) for source, target in sentence_pairs(200)]
    wanted = [[(0, 0, True), *((j + 1, j, True) for j in range(len(target.split())))] for _, target in pairs]
    review = bk.review(pairs)
    job = client.service.add_review(review, "one")

    def relink(rows):
        return client.post(f"jobs/{job.id}/relink", "\n".join(review_lines(replace(review, rows=rows))))

    assert "checked word links" in relink(review.rows).json["error"]
    rows = [row._replace(links=links, links_checked=True) for row, links in zip(review, wanted[:15], strict=False)]
    rows += [review[15]._replace(links=[(3, 0, False)], recheck=True), *review.rows[16:]]
    relinked = parse_review(relink(rows).text.split("\n"), "answer")
    assert [list(row.links) for row in relinked.rows[:16]] == [row.links for row in rows[:16]]
    assert sum((0, 0, True) in row.links for row in rows[16:]) < 90
    assert sum((0, 0, True) in row.links for row in relinked.rows[16:]) > 170
