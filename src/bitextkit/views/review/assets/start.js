// The server's first page: two documents to review, or one sentence pair to link.
import { byId, element, say } from "./dom.js";
import { ask } from "./engine.js";
import { WordsView } from "./words.js";

const typedPair = new WordsView({ all: byId("words"), sentences: byId("sentences"), table: byId("table"), matrix: byId("matrix") });

/** Send a form to the address that its id names. */
function onSubmit(form, report, use) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    report("Aligning…");
    try {
      use(await (await ask(form.id, new FormData(form))).json());
    } catch (error) {
      report(error.message, true);
    }
  };
}

onSubmit(byId("documents"), say, ({ page, warnings }) => {
  if (!warnings.length) return location.assign(page);
  say(`${warnings.join(" ")} `);
  byId("message").append(element("a", { href: page }, "Open the review page."));
});

function reportPair(message, isProblem) {
  Object.assign(byId("pair-message"), { textContent: message, className: isProblem ? "problem" : "faint" });
}

onSubmit(byId("pair"), reportPair, ({ source, target, links }) => {
  typedPair.show({ source, target, links: links.map(([i, j, score]) => ({ source: i, target: j, score, sure: true })) });
  byId("words").hidden = false;
  reportPair(`Links found: ${links.length}.`);
});

const fileInputs = [...document.querySelectorAll("[type=file]")];
for (const input of fileInputs) {
  const zone = input.parentElement;
  zone.ondragover = () => (zone.classList.add("over"), false);
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const { files } = event.dataTransfer;
    (files.length === 2 ? fileInputs : [input]).forEach((own, n) => {
      const one = new DataTransfer();
      if (files[n]) one.items.add(files[n]);
      own.files = one.files;
    });
  };
}
