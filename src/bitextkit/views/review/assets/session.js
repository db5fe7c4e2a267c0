// One sitting at the page: it takes steps, keeps them, and brings the views up to date.
import { byId, counted, download, say } from "./dom.js";
import { openEditor } from "./dialogs.js";
import { Refusal, editCell, setLink } from "./edits.js";
import { ask } from "./engine.js";
import { parseReview, reviewText } from "./file.js";
import { Grid } from "./grid.js";
import { Overview } from "./overview.js";
import { linksOf, needsLook, statusOf, wordsOf } from "./rows.js";
import { holds, nextRow } from "./search.js";
import { SIDES, searchKey } from "./text.js";
import { WordsView } from "./words.js";

export class Session {
  #journal;
  #blankPage;
  #overview;
  #words;
  #shownRow = null;

  /** `blankPage` is a copy of the document from before anything was drawn. */
  constructor(history, journal, blankPage) {
    [this.history, this.#journal, this.#blankPage] = [history, journal, blankPage];
    this.grid = new Grid(byId("scroller"), byId("rows"), history, () => this.#showRow());
    this.#overview = new Overview(byId("overview"), (at) => this.grid.goTo(at));
    const areas = { all: byId("words"), sentences: byId("sentences"), table: byId("table"), matrix: byId("matrix") };
    this.#words = new WordsView(areas, (source, target, kind) => this.edit(`Link: ${kind}.`, setLink, source, target, kind));
  }

  show(at) {
    const { about, rows, canUndo, canRedo } = this.history;
    const confirmed = rows.filter((row) => row.state === "confirmed").length;
    const figures = [counted(rows.length, "row"), `${confirmed} confirmed`, `${rows.filter(needsLook).length} doubtful`];
    byId("progress").textContent = figures.join(" · ");
    [byId("undo").disabled, byId("redo").disabled] = [!canUndo, !canRedo];
    SIDES.forEach((side, n) => {
      const name = about.documents.length === 1 && about.documents[0][n];
      byId(`${side}-name`).textContent = [name, about.languages[n]].filter(Boolean).join(" · ");
    });
    const inWords = byId("words").contains(document.activeElement);
    this.grid.refresh();
    this.#overview.show(rows);
    this.grid.goTo(at, this.grid.side, true, !inWords);
  }

  #showRow() {
    const row = this.history.rows[this.grid.at];
    this.#overview.point(this.grid.at);
    byId("checked").setAttribute("aria-pressed", Boolean(row.links_checked));
    if (row === this.#shownRow) return;
    this.#shownRow = row;
    const [source, target] = SIDES.map((side) => wordsOf(row, side));
    this.#words.show({ source, target, links: linksOf(row), languages: this.history.about.languages });
  }

  take(step, done) {
    this.#journal.add(step);
    this.show(this.history.take(step));
    say(done || `Row ${step.at + 1}: ${statusOf(step.rows[0])}${step.rows[0].links_checked ? ", words checked" : ""}.`);
  }

  /** Make one of the changes in edits.js at the cursor. Return the message if it is refused. */
  edit(done, change, ...more) {
    try {
      this.take(change(this.history.rows, this.grid, ...more), done);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(error.message, true);
      return error.message;
    }
  }

  editText() {
    const [{ at, side }, { about, rows }] = [this.grid, this.history];
    const apply = (texts, cut) => this.edit(cut ? "Cut." : "Edited.", editCell, texts, cut, about.tokenized);
    openEditor(rows[at][side], about.languages[SIDES.indexOf(side)], apply, () => this.grid.goTo(this.grid.at));
  }

  seek(step, test) {
    const at = nextRow(this.history.rows, this.grid.at, step, test);
    if (at >= 0) this.grid.goTo(at);
    say(at < 0 ? "No doubtful row is left." : `Row ${at + 1}: ${statusOf(this.history.rows[at])}.`);
  }

  /** A `step` of 0 starts at the cursor's own row. */
  search(text, step) {
    const [{ rows }, query] = [this.history, searchKey(text.trim())];
    this.grid.refresh(query);
    const at = query ? nextRow(rows, this.grid.at - (step === 0), step || 1, holds(query)) : -1;
    if (at >= 0) this.grid.goTo(at, this.grid.side, true, false);
    say(query ? `Found in ${counted(rows.filter(holds(query)).length, "row")}${at < 0 ? "" : `; this is row ${at + 1}`}.` : "");
  }

  showWords(name) {
    for (const own of ["matrix", "table"]) {
      byId(own).hidden = own !== name;
      byId(`show-${own}`).setAttribute("aria-pressed", own === name);
    }
  }

  toMatrix() {
    this.showWords("matrix");
    this.#words.focus();
  }

  /** Put another review in this one's place, as a step that can be undone. */
  async replace(text, done) {
    const before = this.history.rows;
    try {
      const { about, rows } = parseReview(await text);
      if (this.history.rows !== before) throw new Error("You changed a row meanwhile, so nothing was replaced.");
      this.take({ at: 0, count: before.length, rows, about, cursor: this.grid.at }, done);
    } catch (error) {
      say(error.message, true);
    }
  }

  realign() {
    say("Aligning…");
    this.replace(ask("realign", reviewText(this.history)).then((response) => response.text()), "Aligned again.");
  }

  save() {
    download("review.json", reviewText(this.history));
    say("Saved review.json.");
  }

  savePage() {
    const page = this.#blankPage.cloneNode(true);
    page.dataset.identity = crypto.getRandomValues(new Uint32Array(4)).join("-");
    delete page.dataset.served;
    page.querySelector("#review").textContent = `\n${reviewText(this.history).replaceAll("<", "\\u003c")}`;
    download("review.html", `<!doctype html>\n${page.outerHTML}\n`);
    say("Saved review.html.");
  }
}
