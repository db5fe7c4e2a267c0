// What a row is: see "The review file" in docs/review.md. Rows and sentences are never changed in place.
import { SIDES, tokensOf } from "./text.js";

const LIKELY = 0.8;
const GOOD = 0.5;
const LONGEST_NAME = 30;
const HIGHEST_GUESS = 0.9999;

export const hasText = (sentences) => sentences.some((sentence) => sentence.text.trim());

export const isPaired = (row) => SIDES.every((side) => hasText(row[side]));

export const sentencesOf = (row) => [...row.source, ...row.target];

export const wordsOf = (row, side) => row[side].flatMap(tokensOf);

export function numbersOf(row, side) {
  const numbers = row[side].map((sentence) => sentence.number);
  return [...new Set(numbers.filter((number) => number !== null))];
}

/** Only a pair that a person confirmed has 1. */
export function probabilityOf(row) {
  if (row.state === "confirmed") return isPaired(row) ? 1 : 0;
  if (row.score === null) return row.mended && isPaired(row) ? GOOD : 0;
  return row.score > HIGHEST_GUESS && row.score <= 1 ? HIGHEST_GUESS : row.score;
}

/** Whether an aligner, a person or a file has judged the row. `aligned` is its review's. */
export function hasScore(row, aligned) {
  const standsForNone = row.score === 1 || (!row.score && !isPaired(row));
  return aligned || row.state === "confirmed" || !standsForNone;
}

/** Neither deleted nor a gap with nothing beside it. */
export const isKept = (row) => row.state !== "deleted" && (sentencesOf(row).length > 0 || row.score !== null);

/** Whether both sides have the same text, and it is too long for a name. */
function isUntranslated(row) {
  const [source, target] = SIDES.map((side) => row[side].map((sentence) => sentence.text).join(" "));
  return source === target && (source.match(/\p{L}/gu) ?? []).length > LONGEST_NAME;
}

/** A pair that a person chose, or a translation that is probably right. */
export function isGood(row) {
  if (!isKept(row) || !isPaired(row)) return false;
  return row.state === "confirmed" || Boolean(row.mended) || (probabilityOf(row) >= GOOD && !isUntranslated(row));
}

export const isChecked = (row) => Boolean(row.links_checked) && isKept(row);

function judge(row) {
  if (row.state) return row.state;
  if (!isPaired(row)) return hasText(sentencesOf(row)) ? "unpaired" : "blank";
  if (row.score === null) return row.mended ? "mended" : "moved";
  if (row.score >= LIKELY) return "likely";
  return row.score >= GOOD ? "doubtful" : "unlikely";
}

const statuses = new WeakMap();

export function statusOf(row) {
  if (!statuses.has(row)) statuses.set(row, judge(row));
  return statuses.get(row);
}

const OPEN_STATUSES = new Set(["doubtful", "unlikely", "unpaired", "mended", "moved"]);

export const needsLook = (row) => OPEN_STATUSES.has(statusOf(row)) || (Boolean(row.recheck) && row.state !== "deleted");

export function describeRow(row) {
  if (row.recheck) return `${statusOf(row)}, words to check again`;
  return row.links_checked ? `${statusOf(row)}, words checked` : statusOf(row);
}

export function linksOf(row) {
  const matches = [...(row.links ?? "").matchAll(/(\d+)([-?])(\d+)/g)];
  return matches.map(([, source, mark, target]) => ({ source: Number(source), target: Number(target), sure: mark === "-" }));
}

export function linksText(links) {
  const sorted = links.toSorted((a, b) => a.source - b.source || a.target - b.target);
  return sorted.map((link) => `${link.source}${link.sure ? "-" : "?"}${link.target}`).join(" ");
}

/** Return a copy with these fields. One that is undefined is left out, as the file leaves it out. */
export function withFields(original, fields) {
  return Object.fromEntries(Object.entries({ ...original, ...fields }).filter(([, value]) => value !== undefined));
}

/** Return a row or a sentence with these `traces`, and without those that are undefined or empty. */
export function withTraces(holder, changes) {
  const entries = Object.entries({ ...holder.traces, ...changes }).filter(([, trace]) => trace && trace.length !== 0);
  return withFields(holder, { traces: entries.length ? Object.fromEntries(entries) : undefined });
}
