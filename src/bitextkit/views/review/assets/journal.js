// Every step is kept in the browser's own storage, so that work survives a reload or a crash.

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Version 1 pages keep their steps under plain hexadecimal names, which sort before this.
const PREFIX = "v2 ";

let browserName = Math.random().toString(36).slice(2, 10);

/** Return a name for this page in this browser, which is the same each time that it is opened there. */
export function sittingName(identity) {
  try {
    browserName = localStorage.getItem("bitextkit browser") ?? browserName;
    localStorage.setItem("bitextkit browser", browserName);
  } catch {
    // Without storage the work does not outlast the tab either.
  }
  return `${browserName}-${identity.slice(0, 8)}`;
}

export class Journal {
  #database;
  #identity;
  #length = 0;
  #unwritten = 0;
  #failed = false;
  #onFailure;

  constructor(identity, onFailure) {
    this.#identity = PREFIX + identity;
    this.#onFailure = onFailure;
  }

  /** Whether closing the page now would lose something. */
  get behind() {
    return this.#unwritten > 0;
  }

  /** Return the steps so far. */
  async open() {
    try {
      const request = indexedDB.open("bitextkit review", 1);
      request.onupgradeneeded = () => request.result.createObjectStore("steps");
      this.#database = await finished(request);
      const steps = await this.stepsOf(this.#identity);
      this.#length = steps.length;
      return steps;
    } catch (error) {
      this.#fail(error);
      return [];
    }
  }

  stepsOf(identity) {
    return finished(this.#store().getAll(IDBKeyRange.bound([identity, 0], [identity, Infinity])));
  }

  async hasVersion1Steps() {
    return !this.#failed && (await finished(this.#store().count(IDBKeyRange.upperBound([PREFIX])))) > 0;
  }

  #store() {
    return this.#database.transaction("steps").objectStore("steps");
  }

  /** Steps are numbered, so one from another tab is noticed and not overwritten. */
  add(step) {
    this.#unwritten += 1;
    if (this.#failed) return;
    try {
      const transaction = this.#database.transaction("steps", "readwrite");
      transaction.objectStore("steps").add(step, [this.#identity, this.#length++]);
      transaction.oncomplete = () => (this.#unwritten -= 1);
      transaction.onabort = () => this.#fail(transaction.error);
      transaction.commit();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error) {
    this.#failed = true;
    const cause = error?.name === "ConstraintError" ? "This page was changed in another tab, so the browser" : "The browser";
    this.#onFailure(`${cause} does not keep what you do here. Use Save before you leave.`);
  }
}
