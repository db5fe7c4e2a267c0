// Sentences, their tokens and their direction.

const UNSPACED = "\\u3001-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff\\uff01-\\uff9f\\u{20000}-\\u{323af}";
const ENDS_UNSPACED = new RegExp(`[${UNSPACED}][”’]*$`, "u");
const STARTS_UNSPACED = new RegExp(`^[“‘]*[${UNSPACED}]`, "u");
const LEFTWARD = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;

export const SIDES = ["source", "target"];

/** Sentences are joined as the commands do it: with a blank, but not in Chinese and Japanese. */
export const joinerOf = (before, after) => (ENDS_UNSPACED.test(before) && STARTS_UNSPACED.test(after) ? "" : " ");

export function sideText(sentences) {
  if (sentences.length === 1) return sentences[0].text;
  const texts = sentences.map((sentence) => sentence.text).filter((text) => text.trim());
  return texts.map((text, n) => (n ? joinerOf(texts[n - 1], text) : "") + text).join("");
}

/** Go by most of the letters, since an Urdu sentence may open with a Latin name. */
export function directionOf(text) {
  const leftward = text.match(LEFTWARD)?.length ?? 0;
  return leftward && 2 * leftward >= (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
}

export const tokensOf = (sentence) => (sentence.tokens ? sentence.tokens.split(" ") : []);

/** Return where each token starts and ends in its sentence. */
export function spansOf(sentence) {
  let end = 0;
  return tokensOf(sentence).map((token) => {
    const start = sentence.text.indexOf(token, end);
    return start < 0 ? [end, end] : [start, (end = start + token.length)];
  });
}
