// Finding rows by their text. Text is folded as the engines' matching keys are (text/normalize.py), and loses accents.
import { SIDES, sideText } from "./text.js";

const SAME_LETTERS = {
  "’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "ي": "ی", "ى": "ی", "ك": "ک", "ß": "ss", "ς": "σ",
};
const VARIANTS = new RegExp(`[${Object.keys(SAME_LETTERS).join("")}]`, "g");
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|\u0640|[\u064b-\u0652]|\ufe0f|\p{Cf}/gu;
// Writers of these scripts do not agree on where blanks go.
const FREELY_SPACED = /[\p{sc=Myanmar}\p{sc=Arabic}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** Every script's digits lie in runs of ten, from zero. */
function asciiDigit(digit) {
  let distance = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - distance - 1))) distance += 1;
  return String(distance % 10);
}

function searchKey(text) {
  const bare = text.normalize("NFKD").replace(IGNORED, "").toLowerCase();
  return bare.replace(VARIANTS, (variant) => SAME_LETTERS[variant]).replace(/(?![0-9])\p{Nd}/gu, asciiDigit);
}

/** Return the pattern that finds a query in search keys, or null for an empty one. */
export function patternOf(query) {
  const words = searchKey(query).split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = FREELY_SPACED.test(query) ? [...words.join("")].map(escaped).join("\\s*") : words.map(escaped).join("\\s+");
  return new RegExp(pattern, "g");
}

const rowKeys = new WeakMap();

export const holds = (pattern) => (row) => {
  if (!rowKeys.has(row)) rowKeys.set(row, SIDES.map((side) => searchKey(sideText(row[side]))));
  return rowKeys.get(row).some((key) => key.search(pattern) >= 0);
};

/** Return where each match starts and ends in the text as it is written. A letter and its marks stay together. */
export function matchesIn(text, pattern) {
  let key = "";
  const spans = []; // For each code unit of the key.
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    key += searchKey(letter);
    while (spans.length < key.length) spans.push([index, index + letter.length]);
  }
  return [...key.matchAll(pattern)].map(({ 0: match, index }) => [spans[index][0], spans[index + match.length - 1][1]]);
}

/** Return the next row after `at` that passes the test, going round the end; or -1. */
export function nextRow(rows, at, step, test) {
  for (let distance = 1; distance <= rows.length; distance += 1) {
    const place = (at + step * distance + 2 * rows.length) % rows.length;
    if (test(rows[place])) return place;
  }
  return -1;
}
