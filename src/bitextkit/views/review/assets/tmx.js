// A review as TMX, as formats/bitexts/tmx.py and formats/units/write_codes.py write it.
import { partnersOf, sideCodes } from "./codes.js";
import { hasScore, hasText, probabilityOf, sentencesOf } from "./rows.js";
import { SIDES, joinerOf, sideText } from "./text.js";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };
const VARIANT_ATTRIBUTES = [
  "creationdate", "creationid", "changedate", "changeid", "lastusagedate", "usagecount", "creationtool", "creationtoolversion",
  "datatype", "o-encoding", "o-tmf",
];
const UNIT_ATTRIBUTES = [...VARIANT_ATTRIBUTES, "tuid", "segtype"];

const xmlText = (text) =>
  String(text)
    .replace(/[\v\f\x1c-\x1f]/g, " ")
    .replace(/[\0-\x08\x0e-\x1b\ufffe\uffff]/g, "")
    .replace(/[&<>"\r]/g, (character) => ENTITIES[character]);

/** Return what a code may share with its translation's, the most telling first. Links may differ in address. */
function likenessesOf({ role, kind, markup, key, isPaired }) {
  const shape = [role === "break" ? "placeholder" : role, isPaired];
  const likenesses = [key && [shape, key], [shape, kind, markup], kind && !key && [shape, kind]];
  return likenesses.map((likeness) => likeness && JSON.stringify(likeness));
}

const leadsPair = (tag) => tag.role !== "end" || !tag.isPaired;

/** Give each code the number of its like in the `source`, or else the next after the source's. */
function numberedCodes(codes, source) {
  const partners = partnersOf(codes);
  const tags = codes.map((code, position) => ({ ...code, isPaired: partners.has(position) }));
  const free = new Map(source.filter(leadsPair).map((tag) => [tag.number, likenessesOf(tag)]));
  let highest = free.size;
  for (const level of [0, 1, 2]) {
    for (const tag of tags.filter((each) => leadsPair(each) && !each.number)) {
      const likeness = likenessesOf(tag)[level];
      tag.number = likeness && [...free.keys()].find((number) => free.get(number)[level] === likeness);
      free.delete(tag.number);
    }
  }
  tags.forEach((tag, position) => (tag.number ||= leadsPair(tag) ? (highest += 1) : tags[partners.get(position)].number));
  return tags;
}

function codeElement({ role, kind, markup, number, isPaired }) {
  const described = `x="${number}"${kind ? ` type="${xmlText(kind)}"` : ""}>${xmlText(markup)}`;
  if (role !== "start" && role !== "end") return `<ph ${described}</ph>`;
  if (!isPaired) return `<it pos="${role === "start" ? "begin" : "end"}" ${described}</it>`;
  return role === "start" ? `<bpt i="${number}" ${described}</bpt>` : `<ept i="${number}">${xmlText(markup)}</ept>`;
}

/** Whether a reader will put back the blank after a break. */
function standsForBlank({ role, offset }, text) {
  if (role !== "break" || text[offset] !== " " || !text[offset - 1]?.trim() || !text[offset + 1]?.trim()) return false;
  return joinerOf(text.slice(0, offset), text.slice(offset + 1)) === " ";
}

function segmentText(text, tags) {
  let written = 0;
  const pieces = tags.map((tag) => {
    const before = text.slice(written, tag.offset);
    written = Math.max(written, tag.offset + (standsForBlank(tag, text) ? 1 : 0));
    return xmlText(before) + codeElement(tag);
  });
  return pieces.join("") + xmlText(text.slice(written));
}

/** Return the details of units that have become one: the first one's attributes, and all else once. */
function combinedDetails(parts) {
  const distinct = (items) => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  const given = distinct(parts.filter(Boolean));
  const all = (name) => (given.length === 1 ? (given[0][name] ?? []) : distinct(given.flatMap((details) => details[name] ?? [])));
  return { attributes: given[0]?.attributes ?? [], properties: all("properties"), notes: all("notes") };
}

function attributesText(attributes, allowed) {
  return [...new Map(attributes)].map(([name, value]) => (allowed.includes(name) ? ` ${name}="${xmlText(value)}"` : "")).join("");
}

/** Return the properties and notes. What is not among the `allowed` attributes becomes a property. */
function remarksOf(firstProperties, { attributes, properties, notes }, allowed) {
  const others = attributes.filter(([name]) => !allowed.includes(name)).map(([name, value]) => [`x-${name}`, value]);
  return [
    ...[...firstProperties, ...others, ...properties].map(([type, value]) => `<prop type="${xmlText(type)}">${xmlText(value)}</prop>`),
    ...notes.map(([author, text]) => `<note>${xmlText(author ? `${author}: ${text}` : text)}</note>`),
  ];
}

function unitLines(row, number, about, languages) {
  const names = about.documents[row.document];
  const sourceTags = numberedCodes(sideCodes(row.source), []);
  const tags = [sourceTags, numberedCodes(sideCodes(row.target), sourceTags)];
  const variants = SIDES.flatMap((side, n) => {
    if (!hasText(row[side]) && !tags[n].length) return [];
    const details = combinedDetails(row[side].map((sentence) => sentence.variant));
    const remarks = remarksOf(names[n] === names[0] ? [] : [["x-document", names[n]]], details, VARIANT_ATTRIBUTES);
    const opening = `<tuv xml:lang="${languages[n]}"${attributesText(details.attributes, VARIANT_ATTRIBUTES)}>`;
    return [`      ${opening}${remarks.join("")}<seg>${segmentText(sideText(row[side]), tags[n])}</seg></tuv>`];
  });
  if (!variants.length) return [];
  const details = combinedDetails(sentencesOf(row).map((sentence) => sentence.unit));
  const properties = hasScore(row, about.aligned) ? [["x-score", probabilityOf(row).toFixed(4)]] : [];
  if (names[0]) properties.push(["x-document", names[0]]);
  const remarks = remarksOf(properties, details, UNIT_ATTRIBUTES).map((remark) => `      ${remark}`);
  return [`    <tu${attributesText([["tuid", number], ...details.attributes], UNIT_ATTRIBUTES)}>`, ...remarks, ...variants, "    </tu>"];
}

export function tmxLines({ about, rows }) {
  const languages = SIDES.map((side, n) => xmlText(about.languages[n] ?? `und-x-${side}`));
  const header =
    '  <header creationtool="bitextkit" creationtoolversion="review page" segtype="sentence" o-tmf="bitextkit" ' +
    `adminlang="en" srclang="${languages[0]}" datatype="plaintext"/>`;
  const units = rows.flatMap((row, n) => unitLines(row, n + 1, about, languages));
  return ['<?xml version="1.0" encoding="UTF-8"?>', '<tmx version="1.4">', header, "  <body>", ...units, "  </body>", "</tmx>"];
}
