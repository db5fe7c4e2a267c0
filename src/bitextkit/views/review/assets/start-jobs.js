// The list of jobs on the start page.
import { byId, counted, download, element } from "./dom.js";
import { ask, warningList } from "./engine.js";
import { languageCode, languageEntry, languageName } from "./start-languages.js";

const dateFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** Return a form's fields, with its two languages as codes. */
export function fieldsOf(form) {
  const data = new FormData(form);
  for (const field of ["source-language", "target-language"]) data.set(field, languageCode(data.get(field)));
  return data;
}

export class JobList {
  #refresh;
  #jobs = [];
  /** By id. A card is made again only when its job changes, so that the focus stays where it is. */
  #cards = new Map();

  /** `refresh` fetches the jobs, and shows them. */
  constructor(refresh) {
    this.#refresh = refresh;
    byId("edit-cancel").onclick = () => byId("edit").close();
  }

  show(jobs) {
    this.#jobs = jobs;
    const cards = jobs.map((job) => {
      const key = JSON.stringify(job);
      const known = this.#cards.get(job.id);
      return [job.id, known?.key === key ? known : { key, card: this.#card(job) }];
    });
    this.#cards = new Map(cards);
    const list = byId("jobs");
    const wanted = new Set(cards.map(([, { card }]) => card));
    for (const card of [...list.children]) if (!wanted.has(card)) card.remove();
    [...wanted].forEach((card, place) => {
      if (list.children[place] !== card) list.insertBefore(card, list.children[place] ?? null);
    });
    byId("no-jobs").hidden = jobs.length > 0;
  }

  #card(job) {
    const name = element("bdi", {}, job.name);
    const title = element("h3", {}, job.state === "ready" ? element("a", { href: `jobs/${job.id}/` }, name) : name);
    const parts = { ready: this.#ready, aligning: this.#aligning, offering: this.#offering, failed: this.#failed };
    const outcome = element("p", { class: "problem outcome", role: "alert" });
    return element("li", { id: `job-${job.id}`, class: job.state }, title, ...parts[job.state].call(this, job), outcome);
  }

  /** A button whose failure is shown on its job's card. */
  #button(text, action, kind = null) {
    const button = element("button", { type: "button", class: kind }, text);
    button.onclick = async () => {
      const outcome = button.closest("li").querySelector(".outcome");
      outcome.textContent = "";
      try {
        await action();
        await this.#refresh();
      } catch (error) {
        outcome.textContent = error.message;
      }
    };
    return button;
  }

  #ready(job) {
    const languages = job.languages.every(Boolean) ? job.languages.map(languageName).join(" → ") : "No languages chosen";
    const figures = [counted(job.rows, "row"), `${job.confirmed.toLocaleString("en")} confirmed`];
    const facts = [languages, ...figures, dateFormat.format(job.changed * 1000), `Word model: ${job.model || "none"}`];
    const actions = [
      this.#button(`Download TMX (${counted(job.good, "pair")})`, () => this.#download(job, "tmx", ".tmx")),
      this.#button("Glossary (Excel)", () => this.#download(job, "glossary.xlsx", " glossary.xlsx")),
      this.#button("Glossary (TBX)", () => this.#download(job, "glossary.tbx", " glossary.tbx")),
      this.#button("Name and languages", () => this.#edit(job)),
      this.#button("Remove", () => confirm(`Remove “${job.name}” from the list?`) && ask(`jobs/${job.id}/remove`, "")),
    ];
    if (job.hasReport) actions.push(element("a", { href: `jobs/${job.id}/report` }, "Report"));
    const parts = [element("p", { class: "faint" }, facts.join(" · ")), element("p", { class: "actions" }, ...actions)];
    return job.warnings.length ? [...parts, warningList(job.warnings)] : parts;
  }

  #aligning(job) {
    // Without a value the bar moves to and fro, which is better than an empty one.
    const bar = element("progress", { value: job.share || null, "aria-label": "Progress" });
    return [element("p", {}, bar, ` ${job.step}…`)];
  }

  #offering(job) {
    const earlier = this.#jobs.find(({ id }) => id === job.earlier);
    const answer = (fields) => () => ask(`jobs/${job.id}/offer`, new URLSearchParams(fields));
    const afresh = this.#button("Start afresh", answer({}));
    if (!earlier) return [element("p", { class: "actions" }, afresh)];
    const openEarlier = async () => {
      await ask(`jobs/${job.id}/remove`, "");
      location.assign(`jobs/${earlier.id}/`);
    };
    const work = `You have worked on much the same text before: ${counted(earlier.decided, "row")} in `;
    const actions = [
      this.#button("Keep my corrections", answer({ "carry-over": "on" }), "main"),
      this.#button("Open the earlier job instead", openEarlier),
      afresh,
    ];
    return [element("p", {}, work, element("bdi", {}, `“${earlier.name}”`), "."), element("p", { class: "actions" }, ...actions)];
  }

  #failed(job) {
    const remove = this.#button("Remove", () => ask(`jobs/${job.id}/remove`, ""));
    return [element("p", { class: "problem" }, job.problem), element("p", { class: "actions" }, remove)];
  }

  async #download(job, address, ending) {
    if (!job.languages.every(Boolean) && !ending.endsWith(".xlsx")) {
      throw new Error("TMX and TBX name their languages. Choose them under “Name and languages”.");
    }
    const response = await ask(`jobs/${job.id}/${address}`);
    // A file's name may have 255 bytes, and a Myanmar letter takes three.
    const stem = [...job.name.replace(/\.\w{1,5}$/, "")].slice(0, 60).join("");
    download(`${stem}${ending}`, await response.blob());
  }

  #edit(job) {
    const form = byId("edit").querySelector("form");
    form.elements.name.value = job.name;
    form.elements["source-language"].value = languageEntry(job.languages[0]);
    form.elements["target-language"].value = languageEntry(job.languages[1]);
    byId("edit-problem").textContent = "";
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await ask(`jobs/${job.id}/edit`, fieldsOf(form));
        byId("edit").close();
        await this.#refresh();
      } catch (error) {
        byId("edit-problem").textContent = error.message;
      }
    };
    byId("edit").showModal();
  }
}
