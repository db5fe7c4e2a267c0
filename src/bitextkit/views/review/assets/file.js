// Reading and writing the review file. A review is {about, rows}.
import { SIDES } from "./text.js";

const FORMAT = "bitextkit review";
const VERSION = 2;

function isRow(row, documents) {
  const isSentence = (own) => typeof own?.text === "string" && typeof (own.tokens ?? "") === "string";
  const sidesFit = SIDES.every((side) => Array.isArray(row?.[side]) && row[side].every(isSentence));
  const rest = () => documents[row.document] && (row.score === null || Number.isFinite(row.score));
  return sidesFit && rest() && typeof (row.links ?? "") === "string" && ["confirmed", "deleted", undefined].includes(row.state);
}

export function parseReview(text) {
  let found;
  try {
    found = JSON.parse(text);
  } catch {
    throw new Error("This is not a review file, or it is cut short.");
  }
  const { rows, ...about } = found ?? {};
  if (about.format !== FORMAT) throw new Error("This is not a review file.");
  if (about.version > VERSION) throw new Error("This file is from a newer release. Make a page from it with that one.");
  const lists = [rows, about.documents, about.languages].every(Array.isArray);
  if (!lists || !rows.length || !rows.every((row) => isRow(row, about.documents))) {
    throw new Error("This review file is damaged.");
  }
  return { about, rows };
}

export function reviewText({ about, rows }) {
  return `${JSON.stringify(about).slice(0, -1)},"rows":[\n${rows.map((row) => JSON.stringify(row)).join("\n,")}\n]}\n`;
}
