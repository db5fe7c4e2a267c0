// Cutting typed text into tokens as the commands do: this follows text/tokens.py, and a test holds it to that.

const ELIDED = new Set("yan yon yun yung yong yang to tong di wag pag kin min tin no t y".split(" "));
const SPACED_LETTER = "(?![\\p{sc=Han}\\p{scx=Hiragana}\\p{scx=Katakana}])[\\p{L}\\p{M}\\p{N}]";
const STARTS_WITH_LETTER = new RegExp(`^${SPACED_LETTER}`, "u");
const ENDS_WITH_LETTER = new RegExp(`${SPACED_LETTER}$`, "u");
// A Myanmar consonant that is killed or stacked closes the syllable before it.
const CLOSES_SYLLABLE = /^[\u1000-\u1021]\u1037?[\u1039\u103a]/;
const INVISIBLE = /^[\p{Cc}\p{Cf}]+$/u;
// As in text/splitting/elision.py. Case counts only in what follows the apostrophe, so that has two patterns.
const ELIDED_WORDS = `l d j m n s t c ç qu jusqu lorsqu puisqu quoiqu
  un gl v all coll dall dell nell sull quell quest nessun ciascun qualcun tutt mezz senz anch com cos dov`.split(/\s+/);
const VOWEL = "[aeiouàáâäæèéêëìíîïòóôöœùúûü]";
const NO_ELISION = "c['’]h(?!(?:o|a|ai|anno)$)|n['’][ou]ng$|t['’].*(?:[kw'’]|aa|q(?!u))";
const ELIDED_WORD = new RegExp(`^(?!${NO_ELISION})(?:${ELIDED_WORDS.join("|")})['’]`, "i");
const VOWEL_SOUND = new RegExp(`^(?:h?${VOWEL}|h?y(?!${VOWEL})|hy|yeu)`, "i");
const NAME_OR_ACRONYM = /^(?:..Y[a-z]|[a-z].[A-Z]{2})/;
const segmenter = new Intl.Segmenter("und", { granularity: "word" });

function continuesToken(token, piece) {
  if (/^['’]$/.test(token)) return ELIDED.has(piece.toLowerCase());
  if (/^\p{M}+$/u.test(token) || token.endsWith("\u1039")) return true;
  return CLOSES_SYLLABLE.test(piece) && ENDS_WITH_LETTER.test(token);
}

/** Whether a sign lies inside a word, as in mag-aral and ika-5 but not 10-12. Chromium also breaks a.m and a:b, unlike ICU. */
function isInsideWord(left, sign, right) {
  if (!ENDS_WITH_LETTER.test(left) || !STARTS_WITH_LETTER.test(right)) return false;
  if (/^[-\u2010\u2011]$/.test(sign)) return !(/\p{Nd}$/u.test(left) && /^\p{Nd}/u.test(right));
  return /^[.:]$/.test(sign) && /\p{L}\p{M}*$/u.test(left) && /^\p{L}/u.test(right);
}

/** Return a token with l'eau as l' and eau. */
function cutElisions(token) {
  const word = ELIDED_WORD.exec(token)?.[0];
  if (!word) return [token];
  const rest = token.slice(word.length);
  return VOWEL_SOUND.test(rest) || NAME_OR_ACRONYM.test(word.slice(-2) + rest) ? [word, ...cutElisions(rest)] : [token];
}

/** Return the tokens of a run of text that has no blank. */
export function tokensOfRun(run) {
  const tokens = [];
  for (const { segment } of segmenter.segment(run)) {
    const last = tokens.at(-1);
    if (INVISIBLE.test(segment)) tokens.push(""); // Keeps its neighbours apart.
    else if (tokens.length > 1 && isInsideWord(tokens.at(-2), last, segment)) tokens.push(tokens.splice(-2).join("") + segment);
    else if (last && continuesToken(last, segment)) tokens.push(tokens.pop() + segment);
    else tokens.push(segment);
  }
  return tokens.filter(Boolean).flatMap(cutElisions);
}
