// The editor, the export dialog and the list of keys.
import { byId, download, element, say } from "./dom.js";
import { EXPORTS } from "./exports.js";
import { isPaired } from "./rows.js";
import { directionOf } from "./text.js";

const SCOPES = [
  ["All rows that are not deleted", () => true],
  ["Rows with both sides", isPaired],
  ["Confirmed rows", (row) => row.state === "confirmed"],
  ["Rows with checked words", (row) => row.links_checked],
];

/** Edit a cell's sentences. `apply(texts, cut)` returns a message if it refuses. */
export function openEditor(sentences, language, apply, onClose) {
  const dialog = byId("editor");
  const texts = sentences.length ? sentences.map((sentence) => sentence.text) : [""];
  const fields = texts.map((text, n) => {
    const attributes = { class: "text", rows: 3, lang: language ?? "", "aria-label": `Sentence ${n + 1}` };
    return element("textarea", { ...attributes, dir: text ? directionOf(text) : "auto" }, text);
  });
  const shown = fields.map((field) => field.value);
  let current = 0;
  const finish = (cutting) => {
    // A text area changes line breaks, which is no edit.
    const edited = fields.map((field, n) => (field.value === shown[n] ? texts[n] : field.value));
    const untouched = !cutting && edited.every((text, n) => text === texts[n]);
    const refusal = untouched ? "" : apply(edited, cutting ? [current, fields[current].selectionStart] : null);
    byId("editor-problem").textContent = refusal ?? "";
    if (!refusal) dialog.close();
  };
  fields.forEach((field, n) => {
    field.onfocus = () => (current = n);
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
  dialog.onclose = onClose;
  dialog.showModal();
}

export function openExports({ about, rows }, documentNumber) {
  const scopes = SCOPES.map(([, test]) => rows.filter((row) => row.state !== "deleted" && test(row)));
  const choice = byId("export-scope");
  const chosen = Math.max(choice.selectedIndex, 0);
  choice.replaceChildren(...SCOPES.map(([name], n) => element("option", {}, `${name} (${scopes[n].length.toLocaleString("en")})`)));
  choice.selectedIndex = chosen;
  byId("export-formats").replaceChildren(...EXPORTS.flatMap((format) => {
    const button = element("button", { type: "button" }, format.name);
    button.onclick = () => {
      const wanted = scopes[choice.selectedIndex].filter((row) => !format.oneDocument || row.document === documentNumber);
      const stem = format.oneDocument && about.documents[documentNumber][0].replace(/^.*\/|\.[^.]*$/g, "");
      const name = stem ? format.file.replace(/^[^.]*/, () => stem) : format.file;
      download(name, format.text({ about, rows: wanted }));
      say(`Exported ${name}.`);
    };
    return [button, element("span", { class: "faint" }, format.about)];
  }));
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
