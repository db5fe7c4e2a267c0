// Languages by name for people, and by code for files.
import { element } from "./dom.js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const browserNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
// Browsers lack these names, or know the language by another.
const OUR_NAMES = new Map(Object.entries({
  bik: "Bikol", ceb: "Cebuano", cnh: "Hakha Chin", fil: "Filipino", hil: "Hiligaynon", ilo: "Ilocano", kac: "Jingpho",
  ksw: "S'gaw Karen", mnw: "Mon", my: "Myanmar (Burmese)", pag: "Pangasinan", pam: "Kapampangan", shn: "Shan",
  skr: "Saraiki", tl: "Tagalog", war: "Waray",
}));
const OTHER_NAMES = new Map(Object.entries({ bisaya: "ceb", burmese: "my", myanmar: "my" }));

export function languageName(code) {
  try {
    return OUR_NAMES.get(code) ?? browserNames.of(code) ?? code;
  } catch {
    return code;
  }
}

function knownLanguages() {
  const twoLetters = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  const current = twoLetters.filter((code) => browserNames.of(code) && new Intl.Locale(code).language === code);
  return new Map([...current, ...OUR_NAMES.keys()].map((code) => [languageName(code), code]));
}

const codesByName = knownLanguages();

export const languageOptions = () => [...codesByName.keys()].sort().map((name) => element("option", { value: name }));

/** Return what a field should show, so that `languageCode` gives this code back. */
export function languageEntry(code) {
  if (!code) return "";
  return codesByName.get(languageName(code)) === code ? languageName(code) : code;
}

/** Return the code for a name or a code that someone typed. */
export function languageCode(typed) {
  const text = typed.trim();
  const named = [...codesByName].find(([name]) => name.toLowerCase() === text.toLowerCase());
  const code = named?.[1] ?? OTHER_NAMES.get(text.toLowerCase());
  if (code) return code;
  if (/^[a-z]{2,3}([-_][a-z0-9]{1,8})*$/i.test(text)) return text.replace(/^[a-z]+/i, (language) => language.toLowerCase());
  throw new Error(`“${text}” is not in the list of languages. Pick one from it, or type a code such as ceb or pt-BR.`);
}
