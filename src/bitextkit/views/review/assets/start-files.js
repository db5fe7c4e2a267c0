// The two places on the start page that take files and folders.
import { counted, element, say } from "./dom.js";

const MOST_BYTES = 500_000_000;
const MOST_NAMES_SHOWN = 5;

/** Return [path, file] for a dropped file, or for every file below a dropped folder. */
async function filesBelow(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    // A folder gives its entries a batch at a time.
    const batch = await new Promise(reader.readEntries.bind(reader));
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(filesBelow))).flat());
  }
}

async function droppedFiles({ items }) {
  // The items are gone after the first wait, so all are taken up before it.
  const lists = [...items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesBelow(entry) : [[item.getAsFile().name, item.getAsFile()]];
  });
  return (await Promise.all(lists)).flat();
}

export class FileZone {
  #area;
  #onChange;
  /** By path. A file that is added again takes the place of its earlier self. */
  files = new Map();

  constructor(area, onChange) {
    this.#area = area;
    this.#onChange = onChange;
    for (const input of area.querySelectorAll("[type=file]")) {
      input.previousElementSibling.onclick = () => input.click();
      input.onchange = () => {
        this.add([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
        input.value = "";
      };
    }
    area.querySelector(".clear").onclick = () => this.clear();
    area.ondragover = () => area.classList.add("over");
    area.ondragleave = () => area.classList.remove("over");
    area.ondrop = async ({ dataTransfer }) => {
      area.classList.remove("over");
      const files = await droppedFiles(dataTransfer).catch(() => []);
      this.add(files);
      if (!files.length) say("No file could be read from what you dropped. Try “Choose files” or “Choose a folder”.", true);
    };
  }

  add(files) {
    for (const [path, file] of files) this.files.set(path, file);
    this.#show();
  }

  /** Take out the file that was added last, and return it with its path. */
  pop() {
    const last = [...this.files].at(-1);
    this.files.delete(last[0]);
    this.#show();
    return last;
  }

  clear() {
    this.files.clear();
    this.#show();
  }

  #show() {
    const paths = [...this.files.keys()];
    const lines = paths.slice(0, MOST_NAMES_SHOWN);
    if (paths.length > lines.length) lines.push(`and ${counted(paths.length - lines.length, "more file")}`);
    this.#area.querySelector("ul").replaceChildren(...lines.map((line) => element("li", {}, element("bdi", {}, line))));
    this.#area.querySelector(".clear").hidden = !paths.length;
    this.#area.querySelector(".hint").hidden = paths.length > 0;
    this.#onChange();
  }

  /** The name of the folder that holds all the files, or "". */
  get folder() {
    const paths = [...this.files.keys()];
    const first = paths[0]?.split("/")[0];
    return paths.length && paths.every((path) => path.startsWith(`${first}/`)) ? first : "";
  }

  /** Add the files to a form's data, named from within their folder, as the other side's are. */
  async appendTo(data, field) {
    const { folder } = this;
    for (const [path, file] of this.files) {
      data.append(field, await readNow(file), folder ? path.slice(folder.length + 1) : path);
    }
  }
}

/** A browser refuses a file that was saved after it was chosen; in the middle of sending, it would not say which. */
export async function readNow(file) {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Error(`${file.name} was changed or moved after you chose it. Add it again.`);
  }
}

export function checkTotalSize(files) {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (bytes > MOST_BYTES) throw new Error(`That is over ${MOST_BYTES / 1e6} MB, which is too much for one job. Make several.`);
}
