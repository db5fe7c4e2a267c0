// Running commands by their keys and their buttons.
import { byId } from "./dom.js";

/** Letters go by the key's place where the layout is not Latin, so that they work on an Urdu or Myanmar keyboard. */
function keyName(event) {
  const placed = { BracketLeft: "[", BracketRight: "]", Slash: "/" }[event.code] ?? event.code.match(/^Key(.)$/)?.[1];
  const key = /^[\x00-\x7f]+$/.test(event.key) ? event.key : (placed ?? event.key);
  if (/^[^a-z]$/i.test(key)) return key;
  const held = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join("+");
}

/** A command has `run`, `about`, and perhaps `keys` and a button's `id`. Only `anywhere` ones work outside the rows. */
export function connect(commands, rowsArea) {
  for (const { id, keys, about, run } of commands.filter((command) => command.id)) {
    byId(id).onclick = () => run();
    byId(id).title = keys ? `${about} (${keys[0].replace("Arrow", "")})` : about;
    if (keys) byId(id).setAttribute("aria-keyshortcuts", keys.join(" ").replaceAll("Ctrl", "Control"));
  }
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    const command = commands.find(({ keys }) => keys?.includes(keyName(event)));
    const typing = event.target.matches("input[type=search]") && /Ctrl\+(Shift\+)?[ZY]/.test(keyName(event));
    if (!command || typing || !(command.anywhere || rowsArea.contains(event.target) || event.target === document.body)) return;
    event.preventDefault();
    command.run();
  });
}
