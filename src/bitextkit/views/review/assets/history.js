// The review as it stands, with undo and redo. A step is a change, "undo" or "redo"; replaying them restores the work.

export class History {
  #undone = [];
  #done = [];

  constructor({ about, rows }) {
    this.about = about;
    this.rows = rows;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Take a step, and return the row to go to. */
  take(step) {
    const [from, to] = step === "undo" ? [this.#done, this.#undone] : [this.#undone, this.#done];
    const change = typeof step === "string" ? from.pop() : step;
    if (change === step) this.#undone.length = 0;
    const { at, count, rows, about } = change;
    to.push({ at, count: rows.length, rows: this.rows.slice(at, at + count), about: this.about });
    this.rows = this.rows.slice(0, at).concat(rows, this.rows.slice(at + count));
    this.about = about ?? this.about;
    return change.cursor ?? at;
  }
}
