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

/** Whether the element that has the focus needs this key itself. */
function takesKey(target, key, command) {
  if (target.matches("input, select")) return !command.anywhere || /^Ctrl\+(Shift\+)?[ZY]$/.test(key);
  if (target.matches("button, a")) return key === "Enter";
  return target.matches("#table, #sentences") && /^(Arrow|Page|Home|End)/.test(key);
}

/**
 * A command has `run`, `about`, and perhaps `keys` and a button's `id`. `anywhere` ones work in a text field too.
 * After a button, `backToRows` gives the focus back, so that the keys go on working.
 */
export function connect(commands, backToRows) {
  for (const { id, keys, about, run } of commands.filter((command) => command.id)) {
    byId(id).onclick = () => {
      if (!byId(id).closest("dialog")) backToRows();
      run();
    };
    byId(id).title = keys ? `${about} (${keys[0].replace("Arrow", "")})` : about;
    if (keys) byId(id).setAttribute("aria-keyshortcuts", keys.join(" ").replaceAll("Ctrl", "Control"));
  }
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    const key = keyName(event);
    const command = commands.find(({ keys }) => keys?.includes(key));
    if (!command || takesKey(event.target, key, command)) return;
    event.preventDefault();
    command.run();
  });
}
