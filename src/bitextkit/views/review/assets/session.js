// One sitting at the page: it takes steps, keeps them, and brings the views up to date.
import { byId, counted, download, element, say } from "./dom.js";
import { openEditor, openExports } from "./dialogs.js";
import { Refusal, editCell, setLink } from "./edits.js";
import { ask } from "./engine.js";
import { parseReview, reviewText } from "./file.js";
import { Grid } from "./grid.js";
import { sittingName } from "./journal.js";
import { Overview } from "./overview.js";
import { describeRow, isChecked, linksOf, needsLook, wordsOf } from "./rows.js";
import { holds, nextRow, patternOf } from "./search.js";
import { SIDES } from "./text.js";
import { WordsView } from "./words.js";

export class Session {
  #journal;
  #blankPage;
  #overview;
  #words;
  #shownRow = null;
  #listedDocuments = null;

  /** `blankPage` is a copy of the document from before anything was drawn. */
  constructor(history, journal, blankPage) {
    this.history = history;
    this.#journal = journal;
    this.#blankPage = blankPage;
    this.grid = new Grid(byId("scroller"), byId("rows"), history, () => this.#showRow());
    this.#overview = new Overview(byId("overview"), (at) => this.grid.goTo(at));
    const areas = { all: byId("words"), sentences: byId("sentences"), table: byId("table"), matrix: byId("matrix") };
    this.#words = new WordsView(areas, (source, target, kind) => this.edit(`Link: ${kind}.`, setLink, source, target, kind));
  }

  show(at) {
    const { about, rows, canUndo, canRedo } = this.history;
    const count = (test) => rows.filter(test).length.toLocaleString("en");
    const confirmed = count((row) => row.state === "confirmed");
    const figures = [counted(rows.length, "row"), `${confirmed} confirmed`, `${count(needsLook)} doubtful`, `${count(isChecked)} checked`];
    byId("progress").textContent = figures.join(" · ");
    byId("undo").disabled = !canUndo;
    byId("redo").disabled = !canRedo;
    SIDES.forEach((side, n) => {
      const name = about.documents.length === 1 && about.documents[0][n];
      byId(`${side}-name`).textContent = [name, about.languages[n]].filter(Boolean).join(" · ");
    });
    this.#listDocuments();
    const inMatrix = byId("matrix").contains(document.activeElement);
    this.grid.refresh();
    this.#overview.show(rows);
    this.grid.goTo(at, this.grid.side, { focus: !inMatrix });
  }

  #listDocuments() {
    const { about, rows } = this.history;
    if (about.documents === this.#listedDocuments) return;
    this.#listedDocuments = about.documents;
    const numbers = [...new Set(rows.map((row) => row.document))];
    const nameOf = (number) => about.documents[number][0] || `Document ${number + 1}`;
    byId("document").replaceChildren(...numbers.map((number) => element("option", { value: number }, nameOf(number))));
    byId("document").hidden = numbers.length < 2;
  }

  #showRow() {
    const row = this.history.rows[this.grid.at];
    this.#overview.point(this.grid.at);
    byId("document").value = row.document;
    byId("checked").setAttribute("aria-pressed", Boolean(row.links_checked));
    byId("recheck").hidden = !row.recheck;
    if (row === this.#shownRow) return;
    this.#shownRow = row;
    const [source, target] = SIDES.map((side) => wordsOf(row, side));
    this.#words.show({ source, target, links: linksOf(row), languages: this.history.about.languages });
  }

  take(step, message) {
    this.#journal.add(step);
    this.show(this.history.take(step));
    say(message);
  }

  /** Make one of the changes in edits.js at the cursor. Return the message if it is refused. */
  edit(done, correction, ...more) {
    try {
      const { note, ...change } = correction(this.history.rows, this.grid, ...more);
      const summary = done || `Row ${change.at + 1}: ${describeRow(change.rows[0])}.`;
      this.take(change, note ? `${summary} ${note}` : summary);
      return null;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(error.message, true);
      return error.message;
    }
  }

  editText() {
    const { about, rows } = this.history;
    const apply = (typed) => this.edit(typed.cut ? "Cut." : "Edited.", editCell, typed, about.tokenized);
    openEditor(rows[this.grid.at], this.grid.side, about.languages, apply);
  }

  export() {
    openExports(this.history, this.history.rows[this.grid.at].document, (languages) => {
      const { about } = this.history;
      if (languages.every((code, n) => code === about.languages[n])) return;
      this.take({ at: this.grid.at, count: 0, rows: [], about: { ...about, languages } }, "");
    });
  }

  /** Go to the next row that passes the test, or say that there is `none`. */
  seek(step, test, none) {
    const at = nextRow(this.history.rows, this.grid.at, step, test);
    if (at >= 0) this.grid.goTo(at);
    say(at < 0 ? none : `Row ${at + 1}: ${describeRow(this.history.rows[at])}.`);
  }

  goToRow(number) {
    const { length } = this.history.rows;
    if (Number.isInteger(number) && number >= 1 && number <= length) this.grid.goTo(number - 1);
    else say(`Type a row number from 1 to ${length.toLocaleString("en")}.`, true);
  }

  goToDocument(number) {
    this.grid.goTo(this.history.rows.findIndex((row) => row.document === number));
  }

  /** A `step` of 0 starts at the cursor's own row. */
  search(query, step) {
    const { rows } = this.history;
    const pattern = patternOf(query);
    this.grid.refresh(pattern);
    if (!pattern) return say("");
    const at = nextRow(rows, step ? this.grid.at : this.grid.at - 1, step || 1, holds(pattern));
    if (at < 0) return say("Not found.", true);
    this.grid.goTo(at, this.grid.side, { focus: false });
    return say(`Found in ${counted(rows.filter(holds(pattern)).length, "row")}; this is row ${at + 1}.`);
  }

  showWords(name) {
    for (const view of ["matrix", "table"]) {
      byId(view).hidden = view !== name;
      byId(`show-${view}`).setAttribute("aria-pressed", view === name);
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

  relink() {
    say("Learning from the checked rows…");
    const relinked = ask("relink", reviewText(this.history)).then((response) => response.text());
    this.replace(relinked, "Learnt from the checked rows, and linked the words of the others again.");
  }

  /** The file names this sitting, so that a run can tell a later state of this work from someone else's. */
  #savedText() {
    const { about, rows } = this.history;
    const sittings = new Set([...(about.sittings ?? []), sittingName(this.#blankPage.dataset.identity)]);
    return reviewText({ about: { ...about, sittings: [...sittings] }, rows });
  }

  save() {
    download("review.json", this.#savedText());
    say("Saved review.json.");
  }

  savePage() {
    const page = this.#blankPage.cloneNode(true);
    page.dataset.identity = crypto.getRandomValues(new Uint32Array(4)).join("-");
    delete page.dataset.served;
    page.querySelector("#review").textContent = `\n${this.#savedText().replaceAll("<", "\\u003c")}`;
    download("review.html", `<!doctype html>\n${page.outerHTML}\n`);
    say("Saved review.html.");
  }
}
