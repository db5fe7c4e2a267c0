// One pair's words: the two sentences, the table of links and the matrix.
import { clamp, element } from "./dom.js";
import { SIDES, directionOf } from "./text.js";

const MOST_CELLS = 40_000;
const NEXT_KIND = { none: "sure", sure: "possible", possible: "none" };
const KIND_OF_KEY = { Digit1: "sure", Digit2: "possible", Digit0: "none", Delete: "none", Backspace: "none" };
const STEP_OF_KEY = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function light(within, names) {
  for (const word of within.querySelectorAll("[data-word]")) word.classList.toggle("lit", names.includes(word.dataset.word));
}

/** Pointing at a word in `area` lights it and its partners. `pairOf` gives its links, and where its pair is. */
export function lightPartners(area, pairOf) {
  area.addEventListener("pointerover", ({ target }) => {
    for (const word of area.querySelectorAll(".lit")) word.classList.remove("lit");
    const pointed = target.closest("[data-word]");
    const names = pointed ? [pointed.dataset.word] : target.closest("[data-link]")?.dataset.link.split(",");
    if (!names) return;
    const { within, links } = pairOf(target);
    const linked = links.map((link) => SIDES.map((side) => `${side} ${link[side]}`));
    light(within, names.length > 1 ? names : [...names, ...linked.filter((both) => both.includes(names[0])).flat()]);
  });
}

export class WordsView {
  #areas;
  #pair = { source: [], target: [], links: [] };
  #place = [0, 0];
  #editable;

  /** `areas` has the elements `all`, `sentences`, `table` and `matrix`. `onLink` makes the matrix editable. */
  constructor(areas, onLink = null) {
    this.#areas = areas;
    this.#editable = onLink !== null;
    lightPartners(areas.all, () => ({ within: areas.all, links: this.#pair.links }));
    areas.matrix.addEventListener("focusin", ({ target }) => {
      if (!target.dataset.link) return;
      this.#cell()?.setAttribute("tabindex", -1);
      this.#place = [target.parentElement.rowIndex - 1, target.cellIndex - 1];
      target.tabIndex = 0;
      light(areas.all, target.dataset.link.split(","));
    });
    areas.matrix.addEventListener("click", ({ target }) => {
      if (target.dataset.link) onLink?.(...this.#place, NEXT_KIND[target.className]);
    });
    areas.matrix.addEventListener("keydown", (event) => {
      if (!event.target.dataset.link || event.ctrlKey || event.metaKey || event.altKey) return;
      const step = STEP_OF_KEY[event.key];
      const kind = event.key === " " ? NEXT_KIND[event.target.className] : KIND_OF_KEY[event.code];
      if (step) this.focus(this.#place.map((at, axis) => at + step[axis]));
      else if (kind) onLink?.(...this.#place, kind);
      else return;
      event.preventDefault();
    });
  }

  /** `pair` has `source` and `target` words, their `links`, and perhaps `languages`. */
  show(pair) {
    const focused = this.#areas.matrix.contains(document.activeElement);
    const { scrollLeft, scrollTop } = this.#areas.matrix;
    this.#pair = pair;
    this.#settle(this.#place);
    this.#areas.sentences.replaceChildren(...SIDES.map((side) => this.#sentence(side)));
    this.#areas.table.replaceChildren(this.#table());
    this.#areas.matrix.replaceChildren(this.#matrix());
    if (!focused) return;
    this.#areas.matrix.scrollTo(scrollLeft, scrollTop);
    this.focus();
  }

  focus(place = this.#place) {
    this.#cell()?.setAttribute("tabindex", -1);
    this.#settle(place);
    this.#cell()?.focus();
  }

  #settle(place) {
    this.#place = place.map((at, axis) => clamp(at, 0, this.#pair[SIDES[axis]].length - 1));
  }

  #cell() {
    return this.#areas.matrix.querySelector("table")?.rows[this.#place[0] + 1]?.cells[this.#place[1] + 1];
  }

  #word(side, position, attributes = {}) {
    const lang = this.#pair.languages?.[SIDES.indexOf(side)] ?? "";
    return element("bdi", { "data-word": `${side} ${position}`, lang, ...attributes }, this.#pair[side][position] ?? "");
  }

  #sentence(side) {
    const linked = new Set(this.#pair.links.map((link) => link[side]));
    const words = this.#pair[side].flatMap((_, n) => [this.#word(side, n, { class: linked.has(n) ? "linked" : null }), " "]);
    return element("p", { class: "text", dir: directionOf(this.#pair[side].join(" ")) }, ...words);
  }

  #table() {
    const headings = ["Index", "Source word", "Index", "Target word", this.#editable ? "Link" : "Score"];
    const rows = this.#pair.links.map((link) => {
      const cells = SIDES.flatMap((side) => [link[side], this.#word(side, link[side])]);
      const kind = link.score?.toFixed(2) ?? (link.sure ? "sure" : "possible");
      const names = SIDES.map((side) => `${side} ${link[side]}`);
      return element("tr", { "data-link": names }, ...[...cells, kind].map((cell) => element("td", {}, cell)));
    });
    const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
    return element("table", { class: "list", "aria-label": "Linked words" }, head, ...rows);
  }

  #matrix() {
    const { source, target, links } = this.#pair;
    const size = source.length * target.length;
    if (!size || size > MOST_CELLS) {
      return element("p", { class: "faint" }, size ? "Too long for a matrix. Split the row." : "A side has no words.");
    }
    const kinds = new Map(links.map((link) => [`${link.source} ${link.target}`, link.sure ? "sure" : "possible"]));
    const head = target.map((_, j) => element("th", { scope: "col" }, this.#word("target", j)));
    const rows = source.map((word, i) => {
      const cells = target.map((other, j) => {
        const kind = kinds.get(`${i} ${j}`) ?? "none";
        const tabindex = i === this.#place[0] && j === this.#place[1] ? 0 : -1;
        const label = `${word}, ${other}: ${kind}`;
        return element("td", { class: kind, tabindex, "data-link": `source ${i},target ${j}`, "aria-label": label });
      });
      return element("tr", {}, element("th", { scope: "row" }, this.#word("source", i)), ...cells);
    });
    const attributes = { role: "grid", class: "matrix", "aria-label": "Word links", "aria-readonly": !this.#editable };
    return element("table", attributes, element("tr", {}, element("td"), ...head), ...rows);
  }
}
