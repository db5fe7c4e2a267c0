// Asking the workspace's server, and keeping a page's rows in its job there.
import { byId, counted, element } from "./dom.js";
import { reviewText } from "./file.js";

const RETRY_MILLISECONDS = 2000;
const JOB_IS_GONE = 404;
const JOB_HAS_CHANGED = 409;

/** Send `body` to an address below the page's own, or just read that address. Errors have the answer's `status`. */
export async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Error("bitextkit is not running. Start it again; this page can stay open.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  const message = answer.error ?? `bitextkit refused this (${response.status}). Open your workspace from its bookmark.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const askJson = async (path, body) => (await ask(path, body)).json();

export function warningList(warnings) {
  const items = warnings.map((warning) => element("li", {}, warning));
  return element("details", {}, element("summary", {}, counted(warnings.length, "warning")), element("ul", {}, ...items));
}

/** Return the one splice that turns the rows `before` into those `after`. Rows never change, so identity tells. */
function spliceBetween(before, after) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start += 1;
  let sameAtEnd = 0;
  while (start + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) sameAtEnd += 1;
  return { start, count: before.length - start - sameAtEnd, rows: after.slice(start, after.length - sameAtEnd) };
}

/** Saves every step to the server. If another tab got there first, this tab goes on in a copy of the job. */
export class JobKeeper {
  #history;
  #warn;
  #job = JSON.parse(document.documentElement.dataset.served);
  #saved;
  #saving = false;
  #lastingWarning = "";
  #status = element("span", { id: "saved", class: "faint" });

  constructor(history, warn) {
    this.#history = history;
    this.#warn = warn;
    this.#saved = this.#current();
  }

  /** Whether closing the page now would lose something. */
  get behind() {
    return this.#history.rows !== this.#saved.rows || this.#history.about !== this.#saved.about;
  }

  /** Return the steps to replay: none, since the page came with the rows as they were left. */
  open() {
    this.#showJob();
    addEventListener("focus", () => this.#catchUp());
    return [];
  }

  add() {
    // The history may take the step only after this call.
    queueMicrotask(() => this.#saveAll());
  }

  #current() {
    return { about: this.#history.about, rows: this.#history.rows };
  }

  #showJob() {
    const { name, model, warnings, hasReport } = this.#job;
    document.title = `${name} · bitextkit`;
    const parts = [element("a", { href: "../../" }, "All jobs"), element("b", { dir: "auto" }, name)];
    parts.push(element("span", { class: "faint" }, `Word model: ${model || "none"}`));
    if (hasReport) parts.push(element("a", { href: "report", target: "_blank" }, "Report"));
    if (warnings.length) parts.push(element("a", { href: `../../#job-${this.#job.id}` }, counted(warnings.length, "warning")));
    this.#status.textContent = "Saved";
    byId("job").replaceChildren(...[...parts, this.#status].flatMap((part) => [" · ", part]).slice(1));
    byId("job").hidden = false;
  }

  async #saveAll() {
    if (this.#saving) return;
    this.#saving = true;
    while (this.behind) {
      this.#status.textContent = "Saving…";
      try {
        await this.#save(this.#current());
        this.#warn(this.#lastingWarning);
      } catch (error) {
        this.#status.textContent = "Not saved";
        this.#warn(`Your latest changes are not saved yet. ${error.message} If you must leave, use Save first.`);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
    this.#status.textContent = "Saved";
    this.#saving = false;
  }

  async #save(review) {
    const { start, count, rows } = spliceBetween(this.#saved.rows, review.rows);
    const query = new URLSearchParams({ revision: this.#job.revision, start, count });
    try {
      const { revision } = await askJson(`rows?${query}`, reviewText({ about: review.about, rows }));
      this.#job.revision = revision;
    } catch (error) {
      if (![JOB_HAS_CHANGED, JOB_IS_GONE].includes(error.status)) throw error;
      await this.#saveAsCopy(review);
    }
    this.#saved = review;
  }

  async #saveAsCopy(review) {
    const original = this.#job;
    this.#job = await askJson(`copy?${new URLSearchParams({ name: original.name })}`, reviewText(review));
    if (this.#job.id === original.id) return;
    window.history.replaceState(null, "", `../${this.#job.id}/`);
    this.#showJob();
    this.#lastingWarning = `This job was changed in another tab. Both are kept: you are now in “${this.#job.name}”.`;
  }

  /** Show what another tab did, when someone comes back to this one and has nothing in hand here. */
  async #catchUp() {
    const known = this.#job.revision;
    const { revision } = await askJson("revision").catch(() => ({ revision: known }));
    const idle = !this.behind && this.#job.revision === known && !document.querySelector("dialog[open]");
    if (idle && revision !== known) location.reload();
  }
}
