// Corrections. Each takes the rows and the cursor, and returns a change: `count` rows from `at` become `rows`, the
// cursor goes to `cursor`, and `note` tells what else happened. One that cannot be made throws a Refusal.
import { counted } from "./dom.js";
import { MENDED, MOVED, joinLinks, linkEndsOf, loosenLinks, mapSentences, newId, putTogether, revisePast, takeApart } from "./regroup.js";
import { rewrite } from "./rewrite.js";
import { linksOf, linksText, sentencesOf, withFields, withTraces } from "./rows.js";

export class Refusal extends Error {}

const NO_SENTENCES = { source: [], target: [] };

const neighbour = (rows, at, step) => (rows[at + step]?.document === rows[at].document ? rows[at + step] : null);

const hasSentences = (row) => sentencesOf(row).length > 0;

function notDeleted(row) {
  if (row.state === "deleted") throw new Refusal("Restore the deleted row first, with Delete.");
  return row;
}

/** Say what a person had settled in the rows `before` that is open again `after`. */
function reopenedNote(before, after) {
  const confirmed = (rows) => rows.filter((row) => row.state === "confirmed").flatMap(sentencesOf).length;
  const notes = [];
  if (confirmed(after) < confirmed(before)) notes.push("A confirmed row has changed: confirm it again.");
  if (after.some((row) => row.recheck)) notes.push("Checked links were regrouped: check the words of the rows marked ⚠.");
  return notes.join(" ");
}

/** `arrange` takes `count` rows from `at`, and returns the sentences of each new row. */
function regroup(rows, at, count, arrange) {
  const before = rows.slice(at, at + count).map(notDeleted);
  const groups = arrange(...before.map((row) => takeApart(row, MENDED)));
  const after = groups.filter(hasSentences).map((group) => putTogether(group, rows[at].document, MENDED));
  if (!after.length) throw new Refusal("These rows are empty.");
  return { at, count, rows: after, cursor: at, note: reopenedNote(before, after) };
}

export function mergeRows(rows, { at }) {
  if (!neighbour(rows, at, 1)) throw new Refusal("This is the last row of its document.");
  return regroup(rows, at, 2, (upper, lower) => {
    return [{ source: [...upper.source, ...lower.source], target: [...upper.target, ...lower.target] }];
  });
}

/** Each side's first sentence stays. One sentence beside one comes apart. */
export function splitRow(rows, { at }) {
  if (sentencesOf(rows[at]).length < 2) throw new Refusal("One sentence is cut in the editor.");
  return regroup(rows, at, 1, ({ source, target }) => {
    const staying = source.length === 1 && target.length === 1 ? 0 : 1;
    const first = { source: source.slice(0, 1), target: target.slice(0, staying) };
    return [first, { source: source.slice(1), target: target.slice(staying) }];
  });
}

/** Move a cell's first sentence up, or its last one down. At a document's end it gets a new row. */
export function moveSentence(rows, { at, side }, step) {
  if (!rows[at][side].length) throw new Refusal("This cell is empty.");
  const hasNeighbour = Boolean(neighbour(rows, at, step));
  const start = hasNeighbour && step < 0 ? at - 1 : at;
  const change = regroup(rows, start, hasNeighbour ? 2 : 1, (first, second = NO_SENTENCES) => {
    const [upper, lower] = hasNeighbour || step > 0 ? [first, second] : [second, first];
    const both = [...upper[side], ...lower[side]];
    const border = upper[side].length - step;
    return [{ ...upper, [side]: both.slice(0, border) }, { ...lower, [side]: both.slice(border) }];
  });
  return { ...change, cursor: step < 0 ? start : start + change.rows.length - 1 };
}

/** Exchange a cell with its neighbour, where the translation has another order. */
export function swapCells(rows, { at, side }, step) {
  if (!neighbour(rows, at, step)) throw new Refusal("The document ends here.");
  const swapped = (upper, lower) => [{ ...upper, [side]: lower[side] }, { ...lower, [side]: upper[side] }];
  return { ...regroup(rows, Math.min(at, at + step), 2, swapped), cursor: at + step };
}

const isSettled = (row) => row.state || row.links_checked;

const countSettled = (rows) => rows.filter(isSettled).length;

/** Return the last row that a gap reaches: one that takes up the slip, or the one before a person's work. */
function reachOfGap(rows, at, side, step) {
  const otherSide = side === "source" ? "target" : "source";
  let last = at;
  for (let next = neighbour(rows, last, 1); next; next = neighbour(rows, last, 1)) {
    const isWall = isSettled(next) || next.mended || next.recheck || !hasSentences(next);
    if (isWall || (step < 0 && !next[side].length)) break;
    last += 1;
    if (!next[step > 0 ? side : otherSide].length) break;
  }
  return last;
}

/** If this takes back the gap that was opened or closed in the same cell, return the last row which that one reached. */
function reachOfReversal(rows, at, side, step) {
  const gap = rows[at].traces?.gapStart;
  if (gap?.side !== side || gap.step !== -step) return null;
  let last = at;
  while (rows[last].traces?.gapEnd !== gap.id) {
    if (!neighbour(rows, last, 1) || rows[last + 1].state === "deleted") return null;
    last += 1;
  }
  // A gap can bring back rows that were settled before. One that was settled since must stay as it is.
  return countSettled(rows.slice(at + 1, last + 1)) > gap.settled ? null : last;
}

/** Open a gap in one column (`step` 1) or close one (-1). The cells below follow, and stay open to review. */
export function shiftColumn(rows, { at, side }, step) {
  const isEmpty = !notDeleted(rows[at])[side].length;
  if (step > 0 && isEmpty) throw new Refusal("This cell is empty.");
  if (step < 0 && !isEmpty) throw new Refusal("This cell is not empty.");
  const reversedTo = reachOfReversal(rows, at, side, step);
  const reverses = reversedTo !== null;
  const last = reversedTo ?? reachOfGap(rows, at, side, step);
  if (step < 0 && last === at) throw new Refusal("The cell below is empty, or you have settled its row.");
  const before = rows.slice(at, last + 1);
  if (reverses) {
    before.push(withTraces(before.pop(), { gapEnd: undefined }));
    before.unshift(withTraces(withFields(before.shift(), { mended: undefined }), { gapStart: undefined }));
  }
  const loose = before.map((row) => takeApart(row, MOVED));
  const cells = loose.map((row) => row[side]);
  const shifted = step > 0 ? [[], ...cells] : [...cells.slice(1), []];
  const groups = shifted.map((cell, n) => ({ ...(loose[n] ?? NO_SENTENCES), [side]: cell }));
  const after = groups
    .filter((group, n) => n === 0 || hasSentences(group))
    .map((group, n) => putTogether(group, rows[at].document, n === 0 && !reverses ? MENDED : MOVED));
  if (!reverses) {
    const id = newId();
    after.push(withTraces(after.pop(), { gapEnd: id }));
    const gapStart = { id, side, step, settled: countSettled(after.slice(1)) };
    after.unshift(withTraces(after.shift(), { gapStart }));
  }
  const reach = `It reached to row ${at + after.length}: ${counted(after.length, "row")}`;
  const note = reverses ? `${reach}, as they were before.` : `${reach}, open to review. ${reopenedNote(before, after)}`;
  return { at, count: before.length, rows: after, cursor: at, note };
}

const replacing = (at, row, cursor = at) => ({ at, count: 1, rows: [row], cursor });

/** Clear fields of a row, and of the rows that its sentences were in, so that regrouping cannot bring them back. */
function takenBack(row, fields) {
  return withFields(mapSentences(row, (sentence) => revisePast(sentence, (past) => withFields(past, fields))), fields);
}

export function toggleConfirmed(rows, { at }) {
  const row = notDeleted(rows[at]);
  return row.state ? replacing(at, takenBack(row, { state: undefined })) : replacing(at, { ...row, state: "confirmed" }, at + 1);
}

/** The cursor stays, so that the same key restores the row. */
export function toggleDeleted(rows, { at }) {
  const row = rows[at];
  if (row.state !== "deleted") return replacing(at, withTraces({ ...row, state: "deleted" }, { state: row.state }));
  return replacing(at, withTraces(withFields(row, { state: row.traces?.state }), { state: undefined }));
}

/**
 * Give a cell's sentences new `texts`, which were typed up to the `carets`. With `cut` as {sentence, offset}, what
 * follows that place goes to a new row.
 */
export function editCell(rows, { at, side }, { texts, carets, cut }, onlyAtBlanks) {
  const row = notDeleted(rows[at]);
  let lostLinks = 0;
  const edited = (sentences) => sentences.flatMap((sentence, n) => {
    const text = texts[n];
    const isCut = n === cut?.sentence;
    if (!isCut && text === sentence.text) return [sentence];
    const pieces = isCut ? [text.slice(0, cut.offset).trimEnd(), text.slice(cut.offset).trimStart()] : [text];
    if (isCut && !pieces.every(Boolean)) throw new Refusal("Put the cursor inside the sentence to cut it.");
    const result = rewrite(sentence, pieces, carets[n], onlyAtBlanks);
    lostLinks += result.lost;
    return result.sentences;
  });
  const orTyped = (sentences) => (sentences.length ? sentences : [{ number: null, text: "", tokens: "" }]);
  let change;
  if (cut) {
    change = regroup(rows, at, 1, (loose) => {
      const sentences = edited(orTyped(loose[side]));
      const border = cut.sentence + 1;
      return [{ ...loose, [side]: sentences.slice(0, border) }, { ...NO_SENTENCES, [side]: sentences.slice(border) }];
    });
  } else {
    const loose = loosenLinks(row);
    const joined = joinLinks({ ...loose, [side]: edited(orTyped(loose[side])), ...(row[side].length ? {} : MENDED) });
    const reopened = lostLinks && row.links_checked ? { links_checked: undefined, recheck: true } : {};
    change = replacing(at, withFields(withoutNewEnds(joined, row), reopened));
  }
  if (!lostLinks) return change;
  const advice = change.rows.some((changed) => changed.recheck) ? " Check this row's words again." : "";
  return { ...change, note: `${counted(lostLinks, "link")} could not follow, as the words are gone.${advice}` };
}

/** Drop the link ends whose partners an edit has just deleted. */
function withoutNewEnds(edited, before) {
  const waiting = new Set(sentencesOf(before).flatMap(linkEndsOf).map((end) => end.id));
  return mapSentences(edited, (sentence) => withTraces(sentence, { links: linkEndsOf(sentence).filter((end) => waiting.has(end.id)) }));
}

/** A model's links that wait for words in other rows must not come back as a person's. */
function asChecked(row) {
  const settled = row.recheck || row.links_checked ? row : mapSentences(row, (sentence) => withTraces(sentence, { links: [] }));
  return withFields(settled, { links_checked: true, recheck: undefined });
}

/** Set a link to "sure", "possible" or "none". */
export function setLink(rows, { at }, source, target, kind) {
  const others = linksOf(notDeleted(rows[at])).filter((link) => link.source !== source || link.target !== target);
  const links = linksText(kind === "none" ? others : [...others, { source, target, sure: kind === "sure" }]);
  return replacing(at, withFields(asChecked(rows[at]), { links: links || undefined }));
}

export function toggleLinksChecked(rows, { at }) {
  const row = notDeleted(rows[at]);
  return replacing(at, row.links_checked ? takenBack(row, { links_checked: undefined, recheck: undefined }) : asChecked(row));
}
