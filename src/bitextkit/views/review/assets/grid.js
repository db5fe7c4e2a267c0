// The sentences side by side. Rows come in blocks, and only the blocks near the screen are drawn.
import { clamp, element } from "./dom.js";
import { describeRow, linksOf, statusOf } from "./rows.js";
import { matchesIn } from "./search.js";
import { SIDES, directionOf, spansOf } from "./text.js";
import { lightPartners } from "./words.js";

const BLOCK = 20;
const USUAL_HEIGHT = 64;
const MARKS = { confirmed: "✓", deleted: "✕", mended: "✎", moved: "↕", unpaired: "–", blank: "" };

/** Return the text from `start` to `end`, with what lies in the `matches` marked. */
function withMatches(text, start, end, matches) {
  const parts = [];
  let reached = start;
  for (const [matchStart, matchEnd] of matches) {
    const from = Math.max(matchStart, reached);
    const to = Math.min(matchEnd, end);
    if (from >= to) continue;
    parts.push(text.slice(reached, from), element("mark", {}, text.slice(from, to)));
    reached = to;
  }
  return [...parts, text.slice(reached, end)];
}

export class Grid {
  at = 0;
  side = "source";
  #pattern = null;
  #elements = new WeakMap();
  #history;
  #body;
  #onMove;
  #drawn = new Set();
  #watcher;

  constructor(scroller, body, history, onMove) {
    this.#body = body;
    this.#history = history;
    this.#onMove = onMove;
    this.#watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) isIntersecting ? this.#draw(target) : this.#clear(target);
    }, { root: scroller, rootMargin: "1000px" });
    body.addEventListener("focusin", ({ target }) => {
      const at = +target.parentElement.dataset.at;
      if (at !== this.at || target.dataset.side !== this.side) this.goTo(at, target.dataset.side, { scroll: false });
    });
    body.addEventListener("mousedown", (event) => {
      const row = event.target.closest("[role=row]");
      if (!row || event.target.closest("[role=gridcell]")) return;
      event.preventDefault(); // A row's number cannot take the focus, so its cell does.
      this.goTo(Number(row.dataset.at), this.side, { scroll: false });
    });
    lightPartners(body, (word) => {
      const row = word.closest("[role=row]");
      return { within: row, links: linksOf(history.rows[row.dataset.at]) };
    });
  }

  /** Draw again after the rows or the search's pattern have changed. */
  refresh(pattern = this.#pattern) {
    if (pattern !== this.#pattern) this.#elements = new WeakMap();
    this.#pattern = pattern;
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

  goTo(at, side = this.side, { scroll = true, focus = true } = {}) {
    this.#mark(false);
    const far = Math.abs(at - this.at) > 3;
    this.at = clamp(at, 0, this.#history.rows.length - 1);
    this.side = side;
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
    const mark = element("b", { "aria-hidden": true }, MARKS[status] ?? Math.min(row.score, 0.99).toFixed(2));
    const spoken = element("span", { class: "unseen" }, ` ${describeRow(row)} ${status in MARKS ? "" : mark.textContent}`);
    const header = element("div", { role: "rowheader", title: describeRow(row) }, element("span"), mark, spoken);
    if (row.links_checked || row.recheck) {
      header.append(element("small", { class: row.recheck ? "recheck" : "checked", "aria-hidden": true }, row.recheck ? "⚠ words" : "✓ words"));
    }
    return element("div", { role: "row", class: status }, header, ...SIDES.map((side) => this.#side(row, side)));
  }

  #side(row, side) {
    let position = 0;
    const sentences = row[side].map((sentence) => {
      const { text } = sentence;
      const matches = this.#pattern ? matchesIn(text, this.#pattern) : [];
      const paragraph = element("p", { class: "text", dir: directionOf(text) });
      let reached = 0;
      for (const [start, end] of spansOf(sentence)) {
        const word = element("span", { "data-word": `${side} ${position++}` }, ...withMatches(text, start, end, matches));
        paragraph.append(...withMatches(text, reached, start, matches), word);
        reached = end;
      }
      paragraph.append(...withMatches(text, reached, text.length, matches));
      return paragraph;
    });
    const language = this.#history.about.languages[SIDES.indexOf(side)] ?? "";
    const label = sentences.length ? null : "empty";
    return element("div", { role: "gridcell", "data-side": side, lang: language, "aria-label": label }, ...sentences);
  }
}
