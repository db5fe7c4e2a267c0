// Every step is kept in the browser's own storage, so that work survives a reload or a crash.

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Journal {
  #database;
  #identity;
  #length = 0;
  #unwritten = 0;
  #failed = false;
  #onFailure;

  constructor(identity, onFailure) {
    this.#identity = identity;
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
      const range = IDBKeyRange.bound([this.#identity, 0], [this.#identity, Infinity]);
      const steps = await finished(this.#database.transaction("steps").objectStore("steps").getAll(range));
      this.#length = steps.length;
      return steps;
    } catch (error) {
      this.#fail(error);
      return [];
    }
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
