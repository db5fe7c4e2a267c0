// The formats that the page exports, as the commands write them. Each takes a review and returns text.
import { hasText, numbersOf, probabilityOf, wordsOf } from "./rows.js";
import { SIDES, sideText } from "./text.js";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };

const asLines = (lines) => lines.map((line) => `${line}\n`).join("");

const oneLine = (text) => text.replace(/[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/g, " ");

const xmlText = (text) =>
  text
    .replace(/[\v\f\x1c-\x1f]/g, " ")
    .replace(/[\0-\x08\x0e-\x1b\ufffe\uffff]/g, "")
    .replace(/[&<>"\r]/g, (character) => ENTITIES[character]);

const scoreText = (row) => probabilityOf(row).toFixed(4);

function tsvText({ rows }) {
  return asLines(rows.map((row) => [...SIDES.map((side) => oneLine(sideText(row[side]))), scoreText(row)].join("\t")));
}

function tmxText({ about, rows }) {
  const languages = SIDES.map((side, n) => xmlText(about.languages[n] ?? `und-x-${side}`));
  const units = rows.flatMap((row, number) => {
    const variant = (side, n) => `      <tuv xml:lang="${languages[n]}"><seg>${xmlText(sideText(row[side]))}</seg></tuv>`;
    const variants = SIDES.flatMap((side, n) => (hasText(row[side]) ? [variant(side, n)] : []));
    const score = `      <prop type="x-score">${scoreText(row)}</prop>`;
    return variants.length ? [`    <tu tuid="${number + 1}">`, score, ...variants, "    </tu>"] : [];
  });
  const header =
    '  <header creationtool="bitextkit" creationtoolversion="review page" segtype="sentence" o-tmf="bitextkit" ' +
    `adminlang="en" srclang="${languages[0]}" datatype="plaintext"/>`;
  const opening = ['<?xml version="1.0" encoding="UTF-8"?>', '<tmx version="1.4">', header, "  <body>"];
  return asLines([...opening, ...units, "  </body>", "</tmx>"]);
}

/** Rows that hold parts of one sentence make one bead. */
function beadsText({ rows }) {
  const beads = [];
  for (const row of rows) {
    const last = beads.at(-1);
    const shared = (side) => numbersOf(row, side).some((number) => numbersOf(last, side).includes(number));
    if (!last || !SIDES.some(shared)) beads.push(row);
    else beads.splice(-1, 1, { source: [...last.source, ...row.source], target: [...last.target, ...row.target], score: null });
  }
  const numbered = beads.filter((row) => SIDES.some((side) => numbersOf(row, side).length));
  return asLines(numbered.map((row) => [...SIDES.map((side) => `[${numbersOf(row, side).join(", ")}]`), scoreText(row)].join(":")));
}

const goldText = ({ rows }) => asLines(rows.map((row) => row.links ?? ""));

const tokensText = ({ rows }) => asLines(rows.map((row) => SIDES.map((side) => oneLine(wordsOf(row, side).join(" "))).join("\t")));

export const EXPORTS = [
  { name: "TMX", file: "corpus.tmx", about: "A translation memory", text: tmxText },
  { name: "TSV", file: "corpus.tsv", about: "Source, target and score", text: tsvText },
  { name: "Beads", file: "corpus.beads", about: "Sentence numbers, for the document at the cursor", text: beadsText, oneDocument: true },
  { name: "Gold links", file: "links.gold", about: "0-1 for a sure link, 0?1 for a possible one", text: goldText },
  { name: "Tokens", file: "tokens.tsv", about: "The tokenised pairs that the gold links count in", text: tokensText },
];
