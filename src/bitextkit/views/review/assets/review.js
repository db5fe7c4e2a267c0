// Starting the review page.
import { commandsOf } from "./commands.js";
import { byId, counted, say } from "./dom.js";
import { JobKeeper } from "./engine.js";
import { parseReview } from "./file.js";
import { History } from "./history.js";
import { Journal } from "./journal.js";
import { connect } from "./keyboard.js";
import { Session } from "./session.js";

async function startReview() {
  const root = document.documentElement;
  const blankPage = root.cloneNode(true);
  const history = new History(parseReview(byId("review").textContent));
  const warn = (message) => (byId("warning").textContent = message);
  const journal = "served" in root.dataset ? new JobKeeper(history, warn) : new Journal(root.dataset.identity, warn);
  const steps = await journal.open();
  const at = steps.reduce((_, step) => history.take(step), 0);

  const session = new Session(history, journal, blankPage);
  connect(commandsOf(session), byId("rows"));
  byId("rows").ondblclick = () => session.editText();
  byId("realign").hidden = !("served" in root.dataset);
  for (const name of ["matrix", "table"]) byId(`show-${name}`).onclick = () => session.showWords(name);
  byId("search").oninput = ({ target }) => session.search(target.value, 0);
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) session.search(event.target.value, event.shiftKey ? -1 : 1);
  };
  byId("file").onchange = async ({ target }) => {
    await session.replace(target.files[0].text(), `Opened ${target.files[0].name}. Undo brings back what was here.`);
    target.value = "";
  };
  for (const button of document.querySelectorAll("[data-closes]")) button.onclick = () => button.closest("dialog").close();
  addEventListener("beforeunload", (event) => journal.behind && event.preventDefault());

  session.show(at);
  say(steps.length ? `Restored your work: ${counted(steps.length, "step")}.` : "Your work is kept in this browser as you go.");
}

startReview();
