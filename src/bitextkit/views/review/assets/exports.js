// The formats that the page exports, as the commands write them. Each takes a review and returns text.
import { isChecked, isKept, numbersOf, probabilityOf, wordsOf } from "./rows.js";
import { SIDES, sideText } from "./text.js";
import { tmxLines } from "./tmx.js";

const asLines = (lines) => lines.map((line) => `${line}\n`).join("");

const oneLine = (text) => text.replace(/[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/g, " ");

const scoreText = (row) => probabilityOf(row).toFixed(4);

function tsvText({ rows }) {
  return asLines(rows.map((row) => [...SIDES.map((side) => oneLine(sideText(row[side]))), scoreText(row)].join("\t")));
}

const tmxText = (review) => asLines(tmxLines(review));

/** Rows that hold pieces of one sentence make one bead, which scores as the least sure pair among them. */
function beadsText({ rows }) {
  const groups = [];
  const groupOfSentence = new Map();
  for (const row of rows) {
    const keys = SIDES.flatMap((side) => numbersOf(row, side).map((number) => `${side} ${number}`));
    const joined = [...new Set(keys.filter((key) => groupOfSentence.has(key)).map((key) => groupOfSentence.get(key)))];
    const [first = groups.push([]) - 1, ...later] = joined.sort((a, b) => a - b);
    for (const number of later) groups[first].push(...groups[number].splice(0));
    groups[first].push(row);
    for (const part of groups[first]) {
      for (const side of SIDES) numbersOf(part, side).forEach((number) => groupOfSentence.set(`${side} ${number}`, first));
    }
  }
  return asLines(groups.flatMap((parts) => {
    const [source, target] = SIDES.map((side) => [...new Set(parts.flatMap((part) => numbersOf(part, side)))].sort((a, b) => a - b));
    const pairs = parts.filter((part) => SIDES.every((side) => numbersOf(part, side).length));
    const score = Math.min(...(pairs.length ? pairs : parts).map(probabilityOf));
    return source.length || target.length ? [`[${source.join(", ")}]:[${target.join(", ")}]:${score.toFixed(4)}`] : [];
  }));
}

const goldText = ({ rows }) => asLines(rows.map((row) => row.links ?? ""));

function tokensText({ rows }) {
  return asLines(rows.map((row) => SIDES.map((side) => oneLine(wordsOf(row, side).join(" "))).join("\t")));
}

/** A format with `takes` has those rows, whichever the person chose. */
export const EXPORTS = [
  { name: "TMX", file: "corpus.tmx", about: "A translation memory", text: tmxText, hasLanguages: true },
  { name: "TSV", file: "corpus.tsv", about: "Source, target and score", text: tsvText },
  { name: "Beads", file: "corpus.beads", about: "Sentence numbers of the whole document at the cursor", text: beadsText, takes: isKept, oneDocument: true },
  { name: "Gold links", file: "links.gold", about: "Of the checked rows: 0-1 is sure, 0?1 possible", text: goldText, takes: isChecked },
  { name: "Tokens", file: "tokens.tsv", about: "The checked rows' tokens, which the gold links count in", text: tokensText, takes: isChecked },
];
