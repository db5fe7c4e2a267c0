// Taking rows apart and putting their sentences together otherwise, so that nothing is lost on the way.
//
// A sentence that leaves its row carries two kinds of `traces`:
// - links: {id, word, sure} for its end of each link. Two ends that meet in a row are a link again.
// - rows: {id, share, fields} for each row that it was in, the latest last. When a row's shares add up to 1 it is
//   whole again, and gets back its `fields`: its score, its confirmation and its check.
import { linksOf, linksText, sentencesOf, withFields, withTraces } from "./rows.js";
import { SIDES, tokensOf } from "./text.js";

export const MENDED = { score: null, mended: true };
export const MOVED = { score: null };

const idPrefix = Math.random().toString(36).slice(2, 8);
let idCount = 0;

export const newId = () => idPrefix + (idCount++).toString(36);

export const linkEndsOf = (sentence) => sentence.traces?.links ?? [];

export const pastRowsOf = (sentence) => sentence.traces?.rows ?? [];

export function mapSentences(row, change) {
  return { ...row, source: row.source.map(change), target: row.target.map(change) };
}

/** Return each of a side's sentences with the position of its first word. */
function withFirstWords(sentences) {
  let next = 0;
  return sentences.map((sentence) => {
    const first = next;
    next += tokensOf(sentence).length;
    return { sentence, first, stop: next };
  });
}

/** Move a row's links onto its sentences, where they follow their words. */
export function loosenLinks(row) {
  const links = linksOf(row).map((link) => ({ ...link, id: newId() }));
  const [source, target] = SIDES.map((side) => withFirstWords(row[side]).map(({ sentence, first, stop }) => {
    const ending = links.filter((link) => link[side] >= first && link[side] < stop);
    const ends = ending.map((link) => ({ id: link.id, word: link[side] - first, sure: link.sure }));
    return withTraces(sentence, { links: [...linkEndsOf(sentence), ...ends] });
  }));
  return withFields(row, { source, target, links: undefined });
}

/** Make links of the ends that meet in this row. The others wait on their sentences. */
export function joinLinks(row) {
  const [sourceEnds, targetEnds] = SIDES.map((side) => withFirstWords(row[side]).flatMap(({ sentence, first }) => {
    return linkEndsOf(sentence).map((end) => ({ ...end, word: first + end.word }));
  }));
  const targetWords = new Map(targetEnds.map((end) => [end.id, end.word]));
  const met = sourceEnds.filter((end) => targetWords.has(end.id));
  const links = new Map(met.map(({ id, word, sure }) => {
    return [`${word} ${targetWords.get(id)}`, { source: word, target: targetWords.get(id), sure }];
  }));
  const metIds = new Set(met.map((end) => end.id));
  const joined = mapSentences(row, (sentence) => {
    return withTraces(sentence, { links: linkEndsOf(sentence).filter((end) => !metIds.has(end.id)) });
  });
  return withFields(joined, { links: linksText([...links.values()]) || undefined });
}

const holdsCheckedLinks = (sentence) => pastRowsOf(sentence).some(({ fields }) => fields.links_checked || fields.recheck);

/** Return a row whose sentences can go anywhere. It is remembered unless it is `plain`: what they would make anyway. */
export function takeApart(row, plain) {
  const fields = withFields(row, { document: undefined, source: undefined, target: undefined, links: undefined });
  const sentences = sentencesOf(row);
  const expected = sentences.some(holdsCheckedLinks) ? { ...plain, recheck: true } : plain;
  const loose = loosenLinks(row);
  if (Object.keys({ ...fields, ...expected }).every((name) => fields[name] === expected[name])) return loose;
  const past = { id: newId(), share: 1 / sentences.length, fields };
  return mapSentences(loose, (sentence) => withTraces(sentence, { rows: [...pastRowsOf(sentence), past] }));
}

/** Return the ids of the earlier rows that have all their sentences here. */
function wholeRowsAmong(sentences) {
  const shares = new Map();
  for (const { id, share } of sentences.flatMap(pastRowsOf)) shares.set(id, (shares.get(id) ?? 0) + share);
  return new Set([...shares.keys()].filter((id) => shares.get(id) > 1 - 1e-9));
}

/** An earlier row is back. What a person took back in any of its sentences stays taken back. */
function restored(row, id) {
  const sentences = sentencesOf(row);
  const versions = sentences.map((sentence) => pastRowsOf(sentence).find((past) => past.id === id).fields);
  const checkedSince = sentences.some((sentence) => {
    const pasts = pastRowsOf(sentence);
    return pasts.slice(pasts.findIndex((past) => past.id === id) + 1).some((past) => past.fields.links_checked);
  });
  const checked = versions.every((fields) => fields.links_checked);
  const recheck = !checked && (checkedSince || versions.some((fields) => fields.links_checked || fields.recheck));
  const cleared = mapSentences(row, (sentence) => {
    return withTraces(sentence, { rows: pastRowsOf(sentence).filter((past) => past.id !== id) });
  });
  return withFields({ ...cleared, ...versions[0] }, {
    state: versions.every((fields) => fields.state) ? versions[0].state : undefined,
    links_checked: checked || undefined,
    recheck: recheck || undefined,
  });
}

/** Make a row of loose sentences. Unless they were a row before, it is `plain`, with what its parts bring. */
export function putTogether({ source, target }, document, plain) {
  const row = joinLinks({ document, source, target, score: null });
  const sentences = sentencesOf(row);
  if (!sentences.length) return { ...row, ...plain };
  const whole = wholeRowsAmong(sentences);
  const allWereIn = (test) => sentences.every((sentence) => pastRowsOf(sentence).some(test));
  const earlier = pastRowsOf(sentences[0]).findLast(({ id }) => whole.has(id) && allWereIn((past) => past.id === id));
  if (earlier) return restored(row, earlier.id);
  const confirmed = allWereIn((past) => whole.has(past.id) && past.fields.state === "confirmed");
  const allLinksAreHere = row.links && sentences.every((sentence) => !linkEndsOf(sentence).length);
  const checked = allWereIn((past) => past.fields.links_checked && (whole.has(past.id) || allLinksAreHere));
  return withFields({ ...row, ...plain }, {
    state: confirmed ? "confirmed" : undefined,
    links_checked: checked || undefined,
    recheck: (!checked && sentences.some(holdsCheckedLinks)) || undefined,
  });
}

/** Change what a sentence remembers of its earlier rows. */
export function revisePast(sentence, revise) {
  return withTraces(sentence, { rows: pastRowsOf(sentence).map((past) => ({ ...past, fields: revise(past.fields) })) });
}
