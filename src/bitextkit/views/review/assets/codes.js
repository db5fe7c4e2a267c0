// Inline codes: formatting, links and placeholders beside a sentence's text, as in results/annotations/inline_codes.py.
// The file counts their offsets in code points. Here they count as JavaScript's strings do.
import { sideText } from "./text.js";

const lengthInPoints = (text) => [...text].length;

export function codesOf(sentence) {
  const points = sentence.codes ? [...sentence.text] : [];
  return (sentence.codes ?? []).map(([offset, role, kind = "", markup = "", key = ""]) => {
    return { offset: points.slice(0, offset).join("").length, role, kind, markup, key };
  });
}

/** Return the field `codes` of a sentence with this text. */
export function codesField(codes, text) {
  const rows = codes.map(({ offset, role, kind, markup, key }) => [lengthInPoints(text.slice(0, offset)), role, kind, markup, key]);
  return rows.length ? rows : undefined;
}

/** Return the position of each start's end and of each end's start. A code whose partner is elsewhere has none. */
export function partnersOf(codes) {
  const partners = new Map();
  const unclosed = [];
  codes.forEach(({ role, kind, key }, position) => {
    if (role === "start") unclosed.push(position);
    const depth = role === "end" ? unclosed.findLastIndex((start) => codes[start].kind === kind && codes[start].key === key) : -1;
    if (depth < 0) return;
    const [start] = unclosed.splice(depth, 1);
    partners.set(start, position).set(position, start);
  });
  return partners;
}

/** Move each code to its `newOffset`. A span whose words are gone goes with them. */
export function movedCodes(codes, newOffset) {
  let reached = 0;
  const moved = codes.map((code) => ({ ...code, offset: (reached = Math.max(reached, newOffset(code))) }));
  const partners = partnersOf(codes);
  const isEmpty = (list, position) => list[position].offset === list[partners.get(position)]?.offset;
  return moved.filter((_, position) => !isEmpty(moved, position) || isEmpty(codes, position));
}

/** Return the codes of each piece, counted from its start. A span that goes on is closed and opened again. */
export function dividedCodes(codes, bounds) {
  const partners = partnersOf(codes);
  let unclosed = [];
  let position = 0;
  return bounds.map(([start, stop], number) => {
    const piece = unclosed.map((opened) => ({ ...codes[opened], offset: 0 }));
    for (; position < codes.length; position += 1) {
      const code = codes[position];
      const partner = partners.get(position);
      const opens = partner > position;
      const opensNext = opens && code.offset === stop && stop < codes[partner].offset;
      if (number < bounds.length - 1 && (code.offset > stop || opensNext)) break;
      unclosed = opens ? [...unclosed, position] : unclosed.filter((opened) => opened !== partner);
      piece.push({ ...code, offset: Math.min(Math.max(code.offset, start), stop) - start });
    }
    return [...piece, ...unclosed.toReversed().map((opened) => ({ ...codes[partners.get(opened)], offset: stop - start }))];
  });
}

/** Return the starts of the spans that reach the end of the text, the outermost last. */
function spansAtEnd(codes, text) {
  const partners = partnersOf(codes);
  const first = codes.findLastIndex((code, position) => code.role !== "end" || code.offset < text.length || !partners.has(position)) + 1;
  return codes.slice(first).map((_, n) => codes[partners.get(first + n)]);
}

/** Return the codes of a side's text. A span that ends one sentence and starts the next is one again. */
export function sideCodes(sentences) {
  if (sentences.length === 1) return codesOf(sentences[0]);
  const whole = sideText(sentences);
  const joined = [];
  let lastSpans = [];
  let stop = 0;
  for (const sentence of sentences.filter(({ text }) => text.trim())) {
    const start = whole.indexOf(sentence.text, stop);
    const codes = codesOf(sentence);
    const goesOn = (code, span) => code?.offset === 0 && ["role", "kind", "markup", "key"].every((name) => code[name] === span?.[name]);
    let continued = 0;
    for (; goesOn(codes[continued], lastSpans.pop()); continued += 1) joined.pop();
    joined.push(...codes.slice(continued).map((code) => ({ ...code, offset: start + code.offset })));
    stop = start + sentence.text.length;
    lastSpans = spansAtEnd(codes, sentence.text);
  }
  return joined;
}
