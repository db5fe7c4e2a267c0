// Starting the review page.
import { commandsOf } from "./commands.js";
import { closeDialog } from "./dialogs.js";
import { byId, counted, say } from "./dom.js";
import { earlierWork } from "./earlier-work.js";
import { JobKeeper } from "./engine.js";
import { parseReview } from "./file.js";
import { History } from "./history.js";
import { Journal } from "./journal.js";
import { connect } from "./keyboard.js";
import { Session } from "./session.js";

function connectControls(session) {
  const backToRows = () => session.grid.goTo(session.grid.at, session.grid.side, { scroll: false });
  connect(commandsOf(session), backToRows);
  byId("rows").ondblclick = () => session.editText();
  for (const name of ["matrix", "table"]) {
    byId(`show-${name}`).onclick = () => {
      session.showWords(name);
      backToRows();
    };
  }
  byId("search").oninput = ({ target }) => session.search(target.value, 0);
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) session.search(event.target.value, event.shiftKey ? -1 : 1);
  };
  byId("row-number").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    session.goToRow(Number(event.target.value.replace(/[,\s]/g, "")));
    event.target.value = "";
  };
  byId("document").onchange = ({ target }) => session.goToDocument(Number(target.value));
  byId("file").onchange = async ({ target }) => {
    await session.replace(target.files[0].text(), `Opened ${target.files[0].name}. Undo brings back what was here.`);
    target.value = "";
  };
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclose = () => document.activeElement.matches("header input, [data-link]") || backToRows();
    dialog.querySelector("[data-closes]").onclick = () => closeDialog(dialog);
  }
}

async function startReview() {
  const root = document.documentElement;
  const isServed = "served" in root.dataset;
  const blankPage = root.cloneNode(true);
  const pageText = byId("review").textContent;
  const history = new History(parseReview(pageText));
  const warn = (message) => (byId("warning").textContent = message);
  const journal = isServed ? new JobKeeper(history, warn) : new Journal(root.dataset.identity, warn);
  const steps = await journal.open();
  const at = steps.map((step) => history.take(step)).at(-1) ?? 0;
  const earlier = isServed || steps.length ? null : await earlierWork(journal, history, pageText);

  const session = new Session(history, journal, blankPage);
  connectControls(session);
  for (const id of ["realign", "relink"]) byId(id).hidden = !isServed;
  addEventListener("beforeunload", (event) => journal.behind && event.preventDefault());
  session.show(at);
  if (earlier) session.take(earlier, "Restored the work that you did on an earlier page of these rows.");
  else if (steps.length) say(`Restored your work: ${counted(steps.length, "step")}.`);
  else if (!isServed) say("Your work is kept in this browser as you go.");
}

startReview();
