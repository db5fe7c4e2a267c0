// What a row is: see "Review file" in docs/formats.md. Rows and sentences are never changed in place.
import { SIDES, tokensOf } from "./text.js";

const LIKELY = 0.8;
const UNLIKELY = 0.5;

export const hasText = (sentences) => sentences.some((sentence) => sentence.text.trim());

export const isPaired = (row) => SIDES.every((side) => hasText(row[side]));

export const wordsOf = (row, side) => row[side].flatMap(tokensOf);

export const numbersOf = (row, side) => [...new Set(row[side].map((own) => own.number).filter((n) => n !== null))];

export const probabilityOf = (row) => (row.score === null || row.state === "confirmed" ? +isPaired(row) : row.score);

const statuses = new WeakMap();

export function statusOf(row) {
  return statuses.get(row) ?? statuses.set(row, judge(row)).get(row);
}

function judge(row) {
  if (row.state) return row.state;
  if (row.score === null) return "changed";
  if (!isPaired(row)) return SIDES.some((side) => hasText(row[side])) ? "unpaired" : "blank";
  return row.score >= LIKELY ? "likely" : row.score >= UNLIKELY ? "doubtful" : "unlikely";
}

export const needsLook = (row) => ["doubtful", "unlikely", "unpaired"].includes(statusOf(row));

export function linksOf(row) {
  const found = [...(row.links ?? "").matchAll(/(\d+)([-?])(\d+)/g)];
  return found.map(([, source, mark, target]) => ({ source: +source, target: +target, sure: mark === "-" }));
}

export function linksText(links) {
  const sorted = links.toSorted((a, b) => a.source - b.source || a.target - b.target);
  return sorted.map((link) => `${link.source}${link.sure ? "-" : "?"}${link.target}`).join(" ");
}
