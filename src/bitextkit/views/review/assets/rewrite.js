// Giving a sentence new text, or cutting it, so that each link's end and each inline code stays on its word.
import { codesField, codesOf, dividedCodes, movedCodes } from "./codes.js";
import { linkEndsOf, pastRowsOf, revisePast } from "./regroup.js";
import { withFields, withTraces } from "./rows.js";
import { spansOf, tokensOf } from "./text.js";
import { tokensOfRun } from "./tokens.js";

const MOST_COMPARED = 4_000_000;

/** A run between blanks that the sentence had keeps its tokens, which the commands made. */
function retokenized(sentence, text, onlyAtBlanks) {
  if (onlyAtBlanks) return text.split(/[ \t]+/).filter(Boolean);
  const tokens = tokensOf(sentence);
  const spans = spansOf(sentence);
  const known = new Map([...sentence.text.matchAll(/\S+/g)].map(({ 0: run, index }) => {
    return [run, tokens.filter((_, n) => spans[n][0] >= index && spans[n][0] < index + run.length)];
  }));
  return (text.match(/\S+/g) ?? []).flatMap((run) => (known.get(run)?.join("") === run ? known.get(run) : tokensOfRun(run)));
}

/** Return how many items two lists or strings share at their start and at their end. The end is matched first. */
function sharedEnds(before, after, longestTail = Infinity) {
  const shorter = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < Math.min(shorter, longestTail) && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  let head = 0;
  while (head + tail < shorter && before[head] === after[head]) head += 1;
  return { head, tail };
}

function isRespelt(before, after) {
  const { head, tail } = sharedEnds(before, after);
  const longer = Math.max(before.length, after.length);
  return longer - head - tail <= Math.max(1, longer / 2);
}

/** Return the [old, new] positions of a longest common subsequence, in which a respelt word counts for less. */
function commonWords(before, after) {
  if (before.length * after.length > MOST_COMPARED) return [];
  const best = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  const worth = (i, j) => {
    if (before[i] === after[j]) return 3;
    // Two words of a letter or two are alike only if they took each other's place.
    const telling = Math.max(before[i].length, after[j].length) > 2 || (i === j && before.length === after.length);
    return telling && isRespelt(before[i], after[j]) ? 1 : 0;
  };
  for (let i = before.length - 1; i >= 0; i -= 1) {
    for (let j = after.length - 1; j >= 0; j -= 1) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + worth(i, j));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; best[i][j] > 0; ) {
    if (worth(i, j) && best[i][j] === best[i + 1][j + 1] + worth(i, j)) pairs.push([i++, j++]);
    else if (best[i][j] === best[i + 1][j]) i += 1;
    else j += 1;
  }
  return pairs;
}

/** Return each old word's new position, if it has one. */
function newPositions(before, after, longestTail) {
  const { head, tail } = sharedEnds(before, after, longestTail);
  const middles = [before, after].map((words) => words.slice(head, words.length - tail));
  const middle = new Map(commonWords(...middles).map(([i, j]) => [head + i, head + j]));
  return before.map((_, position) => {
    if (position < head) return position;
    return position >= before.length - tail ? position + after.length - before.length : middle.get(position);
  });
}

/** Where words repeat, only the caret tells which were deleted: the unchanged end of the text starts there. */
function wordsAfterCaret(sentence, edited, caret) {
  const rest = edited.text.slice(caret ?? edited.text.length);
  const telling = rest ? sentence.text.endsWith(rest) : sentence.text.startsWith(edited.text);
  return telling ? spansOf(edited).filter(([start]) => start >= edited.text.length - rest.length).length : Infinity;
}

/** Return a code's new offset. `edges` are pairs of an old and a new offset that are the same place. */
function offsetAfterEdit({ offset, role }, edges, before, after) {
  const isStart = role === "start";
  // A start goes with the text after it, and other codes with that before.
  const stretch = edges.findLastIndex(([old]) => (isStart ? old <= offset : old < offset));
  if (stretch < 0 || stretch === edges.length - 1) return stretch < 0 ? 0 : after.length;
  const [[oldStart, newStart], [oldStop, newStop]] = edges.slice(stretch, stretch + 2);
  const { head, tail } = sharedEnds(before.slice(oldStart, oldStop), after.slice(newStart, newStop));
  const isWord = stretch % 2 === 1;
  if (isWord && (offset === oldStart || offset === oldStop)) return offset === oldStart ? newStart : newStop;
  if (offset - oldStart < head + (isStart ? 0 : 1)) return newStart + offset - oldStart;
  if (oldStop - offset <= tail) return newStop - (oldStop - offset);
  return isStart ? newStart + head : newStop - tail;
}

/** A span that had no blank at its edge gets none. */
function besideWord({ offset, role }, newOffset, before, after) {
  if (role === "start" && before[offset]?.trim()) return after.length - after.slice(newOffset).trimStart().length;
  return role === "end" && before[offset - 1]?.trim() ? after.slice(0, newOffset).trimEnd().length : newOffset;
}

/** Return the field `codes` of each piece. `positions` says where each of the sentence's words has gone. */
function codesOfPieces(sentence, pieces, positions) {
  if (!sentence.codes) return [];
  let start = 0;
  const bounds = pieces.map(({ text }) => [start, (start += text.length + 1) - 1]);
  const edited = pieces.map((piece) => piece.text).join(" ");
  const newWords = pieces.flatMap((piece, n) => spansOf(piece).map((span) => span.map((offset) => bounds[n][0] + offset)));
  const wordEdges = spansOf(sentence).flatMap((span, word) => {
    return positions[word] === undefined ? [] : span.map((offset, end) => [offset, newWords[positions[word]][end]]);
  });
  const edges = [[0, 0], ...wordEdges, [sentence.text.length, edited.length]];
  const codes = movedCodes(codesOf(sentence), (code) => {
    return besideWord(code, offsetAfterEdit(code, edges, sentence.text, edited), sentence.text, edited);
  });
  return dividedCodes(codes, bounds).map((piece, n) => (pieces[n].text ? codesField(piece, pieces[n].text) : undefined));
}

/** Return the sentence as one piece for each of the `texts`, and how many links lost their word. */
export function rewrite(sentence, texts, caret, onlyAtBlanks) {
  const pieces = texts.map((text) => ({ text, tokens: retokenized(sentence, text, onlyAtBlanks).join(" ") }));
  const longestTail = pieces.length === 1 ? wordsAfterCaret(sentence, pieces[0], caret) : Infinity;
  const positions = newPositions(tokensOf(sentence), pieces.flatMap(tokensOf), longestTail);
  const ends = linkEndsOf(sentence).map((end) => ({ ...end, word: positions[end.word] }));
  const lost = ends.filter((end) => end.word === undefined).length;
  const needsRecheck = (fields) => (fields.links_checked ? withFields(fields, { links_checked: undefined, recheck: true }) : fields);
  const pasts = pastRowsOf(lost ? revisePast(sentence, needsRecheck) : sentence);
  const original = sentence.original ?? sentence.text;
  const codes = codesOfPieces(sentence, pieces, positions);
  let first = 0;
  const sentences = pieces.map((piece, n) => {
    const stop = first + tokensOf(piece).length;
    const links = ends.filter(({ word }) => word >= first && word < stop).map((end) => ({ ...end, word: end.word - first }));
    first = stop;
    const asInDocument = pieces.length === 1 && piece.text === original && !sentence.traces?.cut && original !== "";
    const fields = n ? { original: "", paragraph: undefined } : { original: asInDocument ? undefined : original };
    const rows = pasts.map((past) => ({ ...past, share: past.share / pieces.length }));
    return withTraces(withFields(sentence, { ...piece, ...fields, codes: codes[n] }), { links, rows, cut: sentence.traces?.cut || pieces.length > 1 });
  });
  return { sentences, lost };
}
