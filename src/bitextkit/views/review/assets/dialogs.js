// The editor, the export dialog and the list of keys.
import { byId, counted, download, element, say } from "./dom.js";
import { EXPORTS } from "./exports.js";
import { isChecked, isGood, isKept, isPaired } from "./rows.js";
import { SIDES, directionOf, sideText } from "./text.js";

const SCOPES = [
  ["Good and mended pairs", isGood],
  ["Confirmed rows", (row) => row.state === "confirmed"],
  ["Rows with checked words", isChecked],
  ["Rows with both sides", (row) => isKept(row) && isPaired(row)],
  ["All rows that are not deleted", isKept],
];

/** Edit a cell's sentences, under the row's other side. `apply({texts, carets, cut})` returns a message if it refuses. */
export function openEditor(row, side, languages, apply) {
  const dialog = byId("editor");
  const sideNumber = SIDES.indexOf(side);
  const otherText = sideText(row[SIDES[1 - sideNumber]]);
  Object.assign(byId("editor-other"), { textContent: otherText, dir: directionOf(otherText), lang: languages[1 - sideNumber] ?? "" });
  const texts = row[side].length ? row[side].map((sentence) => sentence.text) : [""];
  const fields = texts.map((text, n) => {
    const attributes = { class: "text", rows: 3, lang: languages[sideNumber] ?? "", "aria-label": `Sentence ${n + 1}` };
    return element("textarea", { ...attributes, dir: text ? directionOf(text) : "auto" }, text);
  });
  const shown = fields.map((field) => field.value);
  const carets = [];
  let current = 0;
  const finish = (cutting) => {
    // A text area changes line breaks, which is no edit.
    const edited = fields.map((field, n) => (field.value === shown[n] ? texts[n] : field.value));
    const untouched = !cutting && edited.every((text, n) => text === texts[n]);
    const cut = cutting ? { sentence: current, offset: fields[current].selectionStart } : null;
    const refusal = untouched ? "" : apply({ texts: edited, carets, cut });
    byId("editor-problem").textContent = refusal ?? "";
    if (!refusal) closeDialog(dialog);
  };
  fields.forEach((field, n) => {
    field.onfocus = () => (current = n);
    field.oninput = () => (carets[n] = field.selectionEnd);
    field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      finish(event.shiftKey);
    };
  });
  byId("editor-apply").onclick = () => finish(false);
  byId("editor-cut").onclick = () => finish(true);
  byId("editor-problem").textContent = "";
  byId("editor-fields").replaceChildren(...fields);
  dialog.showModal();
  fields[0].focus();
}

/** The `close` event comes a moment later, and a key that is pressed meanwhile must already reach the rows. */
export function closeDialog(dialog) {
  dialog.close();
  dialog.onclose();
}

function reportExport(message, isProblem = false) {
  Object.assign(byId("export-message"), { textContent: message, className: isProblem ? "problem" : "" });
  say(message, isProblem);
}

/** Return the codes in the language fields, or throw. An empty field gives null. */
function typedLanguages() {
  return SIDES.map((side) => {
    const code = byId(`${side}-language`).value.trim().replaceAll("_", "-");
    if (code && !/^[a-z]{2,3}(-[a-z0-9]{1,8})*$/i.test(code)) {
      throw new Error(`“${code}” is not a language code. Type one such as en, fil, ceb, my or ur.`);
    }
    return code || null;
  });
}

function exportFile(format, { about, rows }, documentNumber) {
  const takes = format.takes ?? SCOPES[byId("export-scope").selectedIndex][1];
  const wanted = rows.filter((row) => takes(row) && (!format.oneDocument || row.document === documentNumber));
  if (!wanted.length) {
    throw new Error(takes === isChecked ? "No row has checked words yet, so nothing was exported." : "There is no such row, so nothing was exported.");
  }
  const stem = format.oneDocument && about.documents[documentNumber][0].replace(/^.*\/|\.[^.]*$/g, "");
  const name = stem ? format.file.replace(/^[^.]*/, () => stem) : format.file;
  download(name, format.text({ about, rows: wanted }));
  const lacksLanguages = format.hasLanguages && about.languages.includes(null);
  const advice = lacksLanguages ? " Translation tools need its languages: type both codes above, and export again." : "";
  reportExport(`Exported ${counted(wanted.length, "row")} as ${name}.${advice}`, lacksLanguages);
}

/** `setLanguages` puts the codes that were typed into the `review`. */
export function openExports(review, documentNumber, setLanguages) {
  const choice = byId("export-scope");
  const chosen = Math.max(choice.selectedIndex, 0);
  const labels = SCOPES.map(([name, test]) => `${name} (${review.rows.filter(test).length.toLocaleString("en")})`);
  choice.replaceChildren(...labels.map((label) => element("option", {}, label)));
  choice.selectedIndex = chosen;
  SIDES.forEach((side, n) => (byId(`${side}-language`).value = review.about.languages[n] ?? ""));
  byId("export-formats").replaceChildren(...EXPORTS.flatMap((format) => {
    const button = element("button", { type: "button" }, format.name);
    button.onclick = () => {
      try {
        setLanguages(typedLanguages());
        exportFile(format, review, documentNumber);
      } catch (error) {
        reportExport(error.message, true);
      }
    };
    return [button, element("span", { class: "faint" }, format.about)];
  }));
  byId("export-message").textContent = "";
  byId("exports").showModal();
}

export function openKeys(commands) {
  const rows = commands.filter((command) => command.keys).map(({ keys, about }) => {
    const shown = keys.map((key) => element("kbd", {}, key.replace("Arrow", "")));
    return element("tr", {}, element("td", {}, ...shown), element("td", {}, about));
  });
  byId("key-list").replaceChildren(...rows);
  byId("keys").showModal();
}
