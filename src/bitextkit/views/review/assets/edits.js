// Corrections. Each takes the rows and the cursor, and returns a change: `count` rows from `at` become `rows`,
// and the cursor goes to `cursor`. One that cannot be made throws a Refusal.
import { linksOf, linksText } from "./rows.js";
import { SIDES, spansOf, tokenize, tokensOf } from "./text.js";

export class Refusal extends Error {}

/** For a sentence that was edited or cut: each token's earlier sentence and position. */
const origins = new WeakMap();

const ownTokens = (sentence) => tokensOf(sentence).map((_, position) => [sentence, position]);

/** Make rows of the same sentences, grouped anew. A link stays if its two words stay together. */
function regrouped(before, groups) {
  const partners = new Map();
  for (const row of before) {
    const [sources, targets] = SIDES.map((side) => row[side].flatMap(ownTokens));
    for (const { source, target, sure } of linksOf(row).filter((own) => sources[own.source] && targets[own.target])) {
      const [sentence, position] = sources[source];
      if (!partners.has(sentence)) partners.set(sentence, []);
      partners.get(sentence).push({ position, target: targets[target], sure });
    }
  }
  const known = new Set(before.flatMap((row) => [...row.source, ...row.target]));
  const traced = (side) => side.flatMap((own) => (known.has(own) ? ownTokens(own) : origins.get(own)));
  return groups.filter(({ source, target }) => source.length || target.length).map(({ source, target }) => {
    const targets = traced(target);
    const links = traced(source).flatMap((token, i) => {
      return (partners.get(token?.[0]) ?? []).filter((link) => link.position === token[1]).map((link) => {
        const j = targets.findIndex((other) => other?.[0] === link.target[0] && other[1] === link.target[1]);
        return { source: i, target: j, sure: link.sure };
      });
    });
    const kept = linksText(links.filter((link) => link.target >= 0));
    return { document: before[0].document, source, target, score: null, ...(kept && { links: kept }) };
  });
}

function regroup(rows, at, count, groups, cursor) {
  const before = rows.slice(at, at + count);
  if (before.some((row) => row.state === "deleted")) throw new Refusal("Restore the deleted row first.");
  return { at, count, rows: regrouped(before, groups), cursor };
}

const neighbour = (rows, at, step) => (rows[at + step]?.document === rows[at].document ? rows[at + step] : null);

const NO_SENTENCES = { source: [], target: [] };

export function mergeRows(rows, { at }) {
  const [row, next] = [rows[at], neighbour(rows, at, 1)];
  if (!next) throw new Refusal("This is the last row of its document.");
  return regroup(rows, at, 2, [{ source: [...row.source, ...next.source], target: [...row.target, ...next.target] }], at);
}

/** Each side's first sentence stays. One sentence beside one comes apart. */
export function splitRow(rows, { at }) {
  const { source, target } = rows[at];
  if (source.length + target.length < 2) throw new Refusal("One sentence is cut in the editor.");
  const staying = source.length === 1 && target.length === 1 ? 0 : 1;
  const first = { source: source.slice(0, 1), target: target.slice(0, staying) };
  return regroup(rows, at, 1, [first, { source: source.slice(1), target: target.slice(staying) }], at);
}

/** Move a cell's first sentence up, or its last one down. */
export function moveSentence(rows, { at, side }, step) {
  const [row, next] = [rows[at], neighbour(rows, at, step)];
  if (!row[side].length) throw new Refusal("This cell is empty.");
  const other = next ?? NO_SENTENCES;
  const [upper, lower] = step < 0 ? [other, row] : [row, other];
  const [both, border] = [[...upper[side], ...lower[side]], upper[side].length - step];
  const groups = [{ ...upper, [side]: both.slice(0, border) }, { ...lower, [side]: both.slice(border) }];
  const start = next && step < 0 ? at - 1 : at;
  const change = regroup(rows, start, next ? 2 : 1, groups, start);
  return { ...change, cursor: step < 0 ? start : start + change.rows.length - 1 };
}

/** Exchange a cell with its neighbour, where the translation has another order. */
export function swapCells(rows, { at, side }, step) {
  if (!neighbour(rows, at, step)) throw new Refusal("The document ends here.");
  const start = Math.min(at, at + step);
  const [upper, lower] = [rows[start], rows[start + 1]];
  return regroup(rows, start, 2, [{ ...upper, [side]: lower[side] }, { ...lower, [side]: upper[side] }], at + step);
}

/** Open a gap in one column or close one. The cells below follow, up to a gap or a row that is settled. */
export function shiftColumn(rows, { at, side }, step) {
  if (step < 0 === rows[at][side].length > 0) throw new Refusal(`This cell is ${step < 0 ? "not " : ""}empty.`);
  let last = at;
  while (neighbour(rows, last, 1) && !rows[last + 1].state && (last === at || rows[last][side].length)) last += 1;
  const run = rows.slice(at, last + 1);
  const cells = step > 0 ? [[], ...run.map((row) => row[side])] : [...run.slice(1).map((row) => row[side]), []];
  return regroup(rows, at, run.length, cells.map((cell, n) => ({ ...(run[n] ?? NO_SENTENCES), [side]: cell })), at);
}

export function toggleState(rows, { at }, wanted) {
  const { state, ...row } = rows[at];
  return { at, count: 1, rows: [state === wanted ? row : { ...row, state: wanted }], cursor: at + (state !== wanted) };
}

/** Return a sentence with new text. The tokens at either end that are still there keep their links. */
function rewritten(sentence, text, onlyAtBlanks) {
  const [old, spans, words] = [sentence.text, spansOf(sentence), tokensOf(sentence)];
  const apart = (character) => !/[\p{L}\p{M}\p{N}]/u.test(character ?? " ") && !(onlyAtBlanks && character?.trim());
  const head = spans.findLastIndex(([, end]) => text.startsWith(old.slice(0, end)) && apart(text[end])) + 1;
  const from = spans[head - 1]?.[1] ?? 0;
  const moved = (start) => text.length - old.length + start;
  const stays = ([start], n) => n >= head && moved(start) >= from && text.endsWith(old.slice(start));
  const found = spans.findIndex((span, n) => stays(span, n) && apart(text[moved(span[0]) - 1]));
  const tail = found < 0 ? spans.length : found;
  const fresh = tokenize(text.slice(from, found < 0 ? text.length : moved(spans[tail][0])), onlyAtBlanks);
  const made = { number: sentence.number, text, tokens: [...words.slice(0, head), ...fresh, ...words.slice(tail)].join(" ") };
  const earlier = ownTokens(sentence);
  origins.set(made, [...earlier.slice(0, head), ...fresh.map(() => null), ...earlier.slice(tail)]);
  return made;
}

/** Give a cell's sentences new texts. With `cut` as [sentence, offset], what follows it goes to a new row. */
export function editCell(rows, { at, side }, texts, cut, onlyAtBlanks) {
  const row = rows[at];
  const sentences = row[side].length ? row[side] : [{ number: null, text: "", tokens: "" }];
  let border = sentences.length;
  const made = sentences.flatMap((sentence, n) => {
    const original = sentence.original ?? sentence.text;
    const halves = n === cut?.[0] ? [texts[n].slice(0, cut[1]).trimEnd(), texts[n].slice(cut[1]).trimStart()] : [texts[n]];
    if (halves.length === 2 && !halves.every(Boolean)) throw new Refusal("Put the cursor inside the sentence to cut it.");
    if (halves.length === 2) border = n + 1;
    else if (texts[n] === sentence.text) return row[side].length ? [sentence] : [];
    return halves.map((text, half) => {
      const own = rewritten(sentence, text, onlyAtBlanks);
      return texts[n] === original ? own : Object.assign(own, { original: half ? "" : original });
    });
  });
  if (made.every((own, n) => own === row[side][n])) throw new Refusal("Nothing was changed.");
  const groups = [{ ...row, [side]: made.slice(0, border) }, { ...NO_SENTENCES, [side]: made.slice(border) }];
  const change = regroup(rows, at, 1, groups, at);
  if (!cut && row.state) change.rows[0].state = row.state;
  return change;
}

/** Set a link to "sure", "possible" or "none". */
export function setLink(rows, { at }, source, target, kind) {
  const others = linksOf(rows[at]).filter((link) => link.source !== source || link.target !== target);
  const links = linksText(kind === "none" ? others : [...others, { source, target, sure: kind === "sure" }]);
  return { at, count: 1, rows: [{ ...rows[at], links, links_checked: true }], cursor: at };
}

export function toggleLinksChecked(rows, { at }) {
  const { links_checked: checked, ...row } = rows[at];
  return { at, count: 1, rows: [checked ? row : { ...row, links_checked: true }], cursor: at };
}
