// Work that a version 1 page of the same rows left in this browser. It is kept under a hash of that page's review file.
import { fromVersion1 } from "./file.js";
import { History } from "./history.js";

const NEWER_FIELDS = new RegExp([
  ',"aligned":(true|false),"sittings":\\[\\]',
  ',"(paragraph|mended)":true',
  ',"time":\\[[^\\]]*\\]',
  ',"(label|translation)":"(\\\\.|[^"\\\\])*"',
].join("|"), "g");

async function version1Identity(pageText) {
  const lines = pageText.replaceAll("\n", "").replaceAll("\\u003c", "<");
  const text = lines.replace('"version":2', '"version":1').replace(NEWER_FIELDS, "");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return [...digest.slice(0, 16)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Return one step that brings that work to this `review`, or null if there is none. */
export async function earlierWork(journal, review, pageText) {
  if (!crypto.subtle || !(await journal.hasVersion1Steps())) return null;
  const steps = await journal.stepsOf(await version1Identity(pageText));
  if (!steps.length) return null;
  const replayed = new History(review);
  const cursor = steps.map((step) => replayed.take(step)).at(-1);
  return { at: 0, count: review.rows.length, ...fromVersion1(replayed), cursor };
}
