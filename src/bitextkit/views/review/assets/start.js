// The workspace's first page: a form for a new job, the jobs so far, and one sentence pair to link.
import { byId, counted, element, say } from "./dom.js";
import { ask, askJson } from "./engine.js";
import { FileZone, checkTotalSize, readNow } from "./start-files.js";
import { JobList, fieldsOf } from "./start-jobs.js";
import { languageEntry, languageOptions } from "./start-languages.js";
import { WordsView } from "./words.js";

const POLL_MILLISECONDS = 500;

const jobForm = byId("documents");
const pairForm = byId("pair");
const sourceZone = new FileZone(byId("source-files"), offerToPair);
const targetZone = new FileZone(byId("target-files"), offerToPair);
const jobList = new JobList(refreshJobs);
const typedPair = new WordsView({ all: byId("words"), sentences: byId("sentences"), table: byId("table"), matrix: byId("matrix") });
/** The id of the job that this tab has started and not yet heard the end of. */
let awaitedJob = null;
let nextPoll = null;

/** Two files on one side and none on the other are often a document and its translation. */
function offerToPair() {
  byId("to-translation").hidden = sourceZone.files.size !== 2 || targetZone.files.size > 0;
}

function showModels({ jobs, baseModel }) {
  const choice = pairForm.elements.job;
  const models = jobs.filter((job) => job.model).map((job) => [job.id, job.name]);
  if (baseModel) models.unshift(["", baseModel]);
  if (String(models) === String([...choice.options].map((option) => [option.value, option.textContent]))) return;
  const chosen = choice.selectedOptions[0]?.value;
  choice.replaceChildren(...models.map(([id, name]) => element("option", { value: id, selected: id === chosen ? "" : null }, name)));
  choice.parentElement.hidden = !models.length;
}

function showCard(id) {
  const card = byId(`job-${id}`);
  card?.querySelector("details")?.setAttribute("open", "");
  card?.scrollIntoView({ block: "nearest" });
}

/** Open the awaited job when it is ready, unless there is something to read first. */
async function followAwaited(jobs) {
  const job = jobs.find(({ id }) => id === awaitedJob);
  if (!job || job.state === "aligning") return;
  showCard(job.id);
  if (job.state === "offering") {
    say("You have worked on this text before. Choose below how to go on.");
    return;
  }
  awaitedJob = null;
  if (job.state === "failed") {
    await ask(`jobs/${job.id}/remove`, "");
    await refreshJobs();
    say(job.problem, true);
    return;
  }
  sourceZone.clear();
  targetZone.clear();
  if (job.warnings.length) say(`Aligned, with ${counted(job.warnings.length, "warning")}. Click the job's name below to review it.`);
  else location.assign(`jobs/${job.id}/`);
}

/** Show the jobs, and look again soon while one is being aligned or the server is away. */
async function refreshJobs() {
  const overview = await askJson("jobs").catch((error) => {
    byId("connection").textContent = error.message;
  });
  clearTimeout(nextPoll);
  if (!overview || overview.jobs.some((job) => job.state === "aligning")) nextPoll = setTimeout(refreshJobs, POLL_MILLISECONDS);
  if (!overview) return null;
  byId("connection").textContent = "";
  jobList.show(overview.jobs);
  showModels(overview);
  await followAwaited(overview.jobs);
  return overview;
}

async function startJob() {
  const data = fieldsOf(jobForm);
  checkTotalSize([...sourceZone.files.values(), ...targetZone.files.values()]);
  data.set("name", sourceZone.folder);
  await sourceZone.appendTo(data, "source");
  await targetZone.appendTo(data, "target");
  const { id } = await askJson("documents", data);
  awaitedJob = id;
  say("You can close this page; the job goes on without it.");
  await refreshJobs();
  showCard(id);
}

async function openSavedReview(file) {
  checkTotalSize([file]);
  const data = new FormData();
  data.append("review", await readNow(file), file.name);
  const { id } = await askJson("reviews", data);
  location.assign(`jobs/${id}/`);
}

function sayOfPair(message, isProblem = false) {
  Object.assign(byId("pair-message"), { textContent: message, className: isProblem ? "problem" : "faint" });
}

async function alignPair() {
  const { source, target, links, model, warnings } = await askJson("pair", new FormData(pairForm));
  const sureLinks = links.map(([sourceAt, targetAt, score]) => ({ source: sourceAt, target: targetAt, score, sure: true }));
  typedPair.show({ source, target, links: sureLinks });
  byId("words").hidden = false;
  sayOfPair([`${counted(links.length, "link")}, by the model of ${model}.`, ...warnings].join(" "));
}

/** Do what a button is for, once at a time, and `tell` how it goes. */
async function whileBusy(button, tell, work) {
  button.disabled = true;
  tell("Working…");
  try {
    await work();
  } catch (error) {
    tell(error.message, true);
  } finally {
    button.disabled = false;
  }
}

async function startWorkspace() {
  for (const [form, tell, work] of [[jobForm, say, startJob], [pairForm, sayOfPair, alignPair]]) {
    form.onsubmit = (event) => {
      event.preventDefault();
      whileBusy(form.querySelector(".main"), tell, work);
    };
  }
  byId("to-translation").onclick = () => targetZone.add([sourceZone.pop()]);
  byId("open-review").onclick = () => byId("review-file").click();
  byId("review-file").onchange = async ({ target }) => {
    await whileBusy(byId("open-review"), say, () => openSavedReview(target.files[0]));
    target.value = "";
  };
  // A file that is dropped beside its place must not replace the page.
  for (const kind of ["dragover", "drop"]) {
    addEventListener(kind, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  }
  addEventListener("focus", refreshJobs);
  byId("languages").append(...languageOptions());

  const overview = await refreshJobs();
  if (!overview) return;
  byId("folder").textContent = overview.folder;
  const lastLanguages = overview.jobs.find((job) => job.languages?.every(Boolean))?.languages ?? [];
  ["source-language", "target-language"].forEach((field, side) => {
    jobForm.elements[field].value ||= languageEntry(overview.languages[side] ?? lastLanguages[side]);
  });
  showCard(location.hash.replace("#job-", ""));
}

startWorkspace();
