// The sentences side by side. Rows come in blocks, and only the blocks near the screen are drawn.
import { clamp, element } from "./dom.js";
import { linksOf, statusOf } from "./rows.js";
import { SIDES, directionOf, searchKey, spansOf } from "./text.js";
import { lightPartners } from "./words.js";

const BLOCK = 20;
const USUAL_HEIGHT = 64;
const MARKS = { confirmed: "✓", deleted: "✕", changed: "✎", unpaired: "–", blank: "" };

export class Grid {
  at = 0;
  side = "source";
  #query = "";
  #elements = new WeakMap();
  #history;
  #body;
  #onMove;
  #drawn = new Set();
  #watcher;

  constructor(scroller, body, history, onMove) {
    [this.#body, this.#history, this.#onMove] = [body, history, onMove];
    this.#watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) isIntersecting ? this.#draw(target) : this.#clear(target);
    }, { root: scroller, rootMargin: "1000px" });
    body.addEventListener("focusin", ({ target }) => {
      const at = +target.parentElement.dataset.at;
      if (at !== this.at || target.dataset.side !== this.side) this.goTo(at, target.dataset.side, false);
    });
    lightPartners(body, (word) => {
      const row = word.closest("[role=row]");
      return { within: row, links: linksOf(history.rows[row.dataset.at]) };
    });
  }

  /** Draw again after the rows or the query have changed. */
  refresh(query = this.#query) {
    if (query !== this.#query) [this.#query, this.#elements] = [query, new WeakMap()];
    const { rows } = this.#history;
    while (this.#body.children.length * BLOCK >= rows.length + BLOCK) {
      this.#drawn.delete(this.#body.lastChild);
      this.#watcher.unobserve(this.#body.lastChild);
      this.#body.lastChild.remove();
    }
    for (let start = this.#body.children.length * BLOCK; start < rows.length; start += BLOCK) {
      const block = element("div", { role: "rowgroup", "data-start": start });
      block.style.height = `${USUAL_HEIGHT * Math.min(BLOCK, rows.length - start)}px`;
      this.#watcher.observe(this.#body.appendChild(block));
    }
    this.#body.parentElement.setAttribute("aria-rowcount", rows.length + 1);
    for (const block of this.#drawn) this.#fill(block);
  }

  goTo(at, side = this.side, scroll = true, focus = true) {
    this.#mark(false);
    const far = Math.abs(at - this.at) > 3;
    [this.at, this.side] = [clamp(at, 0, this.#history.rows.length - 1), side];
    // With its neighbours drawn too, the row stays where it is scrolled to.
    const number = Math.floor(this.at / BLOCK);
    for (const block of [number - 1, number, number + 1].map((n) => this.#body.children[n])) if (block) this.#draw(block);
    this.#mark(true);
    if (focus) this.#cell().focus({ preventScroll: true });
    if (scroll) this.#cell().parentElement.scrollIntoView({ block: far ? "center" : "nearest" });
    this.#onMove();
  }

  #cell() {
    return this.#body.querySelector(`[data-at="${this.at}"] > [data-side="${this.side}"]`);
  }

  #mark(chosen) {
    this.#cell()?.setAttribute("tabindex", chosen ? 0 : -1);
    this.#cell()?.parentElement.setAttribute("aria-selected", chosen);
  }

  #draw(block) {
    if (this.#drawn.has(block)) return;
    this.#drawn.add(block);
    this.#fill(block);
    block.style.height = "";
  }

  #clear(block) {
    if (!this.#drawn.has(block) || block.contains(this.#cell())) return;
    this.#drawn.delete(block);
    block.style.height = `${block.getBoundingClientRect().height}px`;
    block.replaceChildren();
    this.#history.rows.slice(+block.dataset.start, +block.dataset.start + BLOCK).forEach((row) => this.#elements.delete(row));
  }

  #fill(block) {
    const start = +block.dataset.start;
    const wanted = this.#history.rows.slice(start, start + BLOCK).map((row, n) => this.#placed(row, start + n));
    // Rows that stay are not touched, so that the browser need not lay them out again.
    for (const drawn of [...block.children]) if (!wanted.includes(drawn)) drawn.remove();
    wanted.forEach((drawn, n) => block.children[n] === drawn || block.insertBefore(drawn, block.children[n] ?? null));
  }

  #placed(row, at) {
    const { rows, about } = this.#history;
    const drawn = this.#elements.get(row) ?? this.#elements.set(row, this.#row(row)).get(row);
    Object.assign(drawn, { ariaRowIndex: at + 2, ariaSelected: at === this.at });
    drawn.dataset.at = at;
    drawn.firstChild.firstChild.textContent = at + 1;
    SIDES.forEach((side, n) => (drawn.children[n + 1].tabIndex = at === this.at && side === this.side ? 0 : -1));
    if (about.documents.length === 1 || rows[at - 1]?.document === row.document) delete drawn.dataset.document;
    else drawn.dataset.document = about.documents[row.document].map((name) => `\u2068${name}\u2069`).join("  ↔  ");
    return drawn;
  }

  #row(row) {
    const status = statusOf(row);
    const mark = element("b", { "aria-hidden": true }, MARKS[status] ?? row.score.toFixed(2));
    const spoken = element("span", { class: "unseen" }, ` ${status} ${status in MARKS ? "" : mark.textContent}`);
    const header = element("div", { role: "rowheader", title: status }, element("span"), mark, spoken);
    return element("div", { role: "row", class: status }, header, ...SIDES.map((side) => this.#side(row, side)));
  }

  #side(row, side) {
    let position = 0;
    const sentences = row[side].map((sentence) => {
      const { text } = sentence;
      const found = this.#query && searchKey(text).includes(this.#query);
      const made = element("p", { class: found ? "text found" : "text", dir: directionOf(text) });
      let reached = 0;
      for (const [start, end] of spansOf(sentence)) {
        made.append(text.slice(reached, start), element("span", { "data-word": `${side} ${position++}` }, text.slice(start, end)));
        reached = end;
      }
      made.append(text.slice(reached));
      return made;
    });
    const language = this.#history.about.languages[SIDES.indexOf(side)] ?? "";
    const label = sentences.length ? null : "empty";
    return element("div", { role: "gridcell", "data-side": side, lang: language, "aria-label": label }, ...sentences);
  }
}
