// Reading and writing the review file. A review is {about, rows}.
import { SIDES } from "./text.js";

const FORMAT = "bitextkit review";
const VERSION = 2;
const MOST_MENDED_IN_A_RUN = 10;
const REVIEW_IN_PAGE = /[<]script id="review" type="application\/json">([^<]*)/;

const isCode = (code) => Array.isArray(code) && Number.isInteger(code[0]);

function isSentence(sentence) {
  if (typeof sentence?.text !== "string" || typeof (sentence.tokens ?? "") !== "string") return false;
  return sentence.codes === undefined || (Array.isArray(sentence.codes) && sentence.codes.every(isCode));
}

function isRow(row, documents) {
  if (!SIDES.every((side) => Array.isArray(row?.[side]) && row[side].every(isSentence))) return false;
  if (!documents[row.document] || !(row.score === null || Number.isFinite(row.score))) return false;
  return typeof (row.links ?? "") === "string" && ["confirmed", "deleted", undefined].includes(row.state);
}

/** Version 1 does not tell mended rows from those that a gap moved. Only a gap changes many in a run. */
export function fromVersion1({ about, rows }) {
  const isChanged = (row) => row?.score === null && !row.state;
  const migrated = [];
  while (migrated.length < rows.length) {
    let stop = migrated.length + 1;
    while (isChanged(rows[stop - 1]) && isChanged(rows[stop])) stop += 1;
    const run = rows.slice(migrated.length, stop);
    for (const row of run) migrated.push(row.score === null && run.length <= MOST_MENDED_IN_A_RUN ? { ...row, mended: true } : row);
  }
  return { about: { aligned: about.documents.flat().some(Boolean), ...about, version: VERSION }, rows: migrated };
}

/** The text is a review file, or a page that holds one. */
export function parseReview(text) {
  let content;
  try {
    content = JSON.parse(text.trimStart().startsWith("<") ? text.match(REVIEW_IN_PAGE)[1] : text);
  } catch {
    throw new Error("This is not a review file, or it is cut short.");
  }
  const { rows, ...about } = content ?? {};
  if (about.format !== FORMAT) throw new Error("This is not a review file.");
  if (about.version > VERSION) throw new Error("This file is from a newer release. Make a page from it with that one.");
  const hasLists = [rows, about.documents, about.languages, about.sittings ?? []].every(Array.isArray);
  if (!hasLists || !rows.length || !rows.every((row) => isRow(row, about.documents))) {
    throw new Error("This review file is damaged.");
  }
  return about.version === 1 ? fromVersion1({ about, rows }) : { about, rows };
}

export function reviewText({ about, rows }) {
  return `${JSON.stringify(about).slice(0, -1)},"rows":[\n${rows.map((row) => JSON.stringify(row)).join("\n,")}\n]}\n`;
}
