// Finding rows by their text.
import { SIDES, searchKey, sideText } from "./text.js";

const keys = new WeakMap();

function keysOf(row) {
  if (!keys.has(row)) keys.set(row, SIDES.map((side) => searchKey(sideText(row[side]))));
  return keys.get(row);
}

export const holds = (query) => (row) => keysOf(row).some((key) => key.includes(query));

/** Return the next row after `at` that passes the test, going round the end; or -1. */
export function nextRow(rows, at, step, test) {
  for (let distance = 1; distance <= rows.length; distance += 1) {
    const place = (at + step * distance + 2 * rows.length) % rows.length;
    if (test(rows[place])) return place;
  }
  return -1;
}
