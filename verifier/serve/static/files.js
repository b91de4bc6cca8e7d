// Sends dropped and chosen files one at a time, and fills the table as their documents are checked.
import { download, jsonLines, post } from "./server.js";
import * as table from "./table.js";
import { find, saying, showTab } from "./view.js";

const maxBytes = Number(find("#files").dataset.maxBytes);
// What operating systems and Word leave beside people's files.
const LITTER = /(^|\/)(\.|~\$|__MACOSX|Thumbs\.db|desktop\.ini)/;
const waiting = [];
let running = null;
let expected = 0; // a file counts as one document until the server has opened it

async function check(files) {
  table.closeReport();
  showTab("files");
  files = files.filter(({ name }) => !LITTER.test(name));
  if (!files.length) throw new Error("There is no document there.");
  files.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const file of files) waiting.push(file);
  expected = (running ? expected : table.count()) + files.length;
  if (running) return showProgress();
  running = new AbortController();
  try {
    while (waiting.length) {
      showProgress();
      await checkFile(waiting.shift(), running.signal);
    }
  } catch (error) {
    if (!running.signal.aborted) throw error;
  } finally {
    waiting.length = 0;
    running = null;
    showProgress();
  }
}

async function checkFile({ name, open }, signal) {
  const refuse = async (cause) => table.add(await (await post("page/refused", { place: name, cause }, signal)).json());
  let contents;
  try {
    const file = await open();
    if (file.size > maxBytes) {
      return refuse(`the file is larger than ${maxBytes.toLocaleString("en")} bytes; unpack or split it`);
    }
    contents = new Blob([await file.arrayBuffer()]);
  } catch {
    return refuse("the browser could not open it; check its permissions");
  }
  const query = new URLSearchParams({ name, text_column: find("#text-column").value });
  let response;
  try {
    response = await post(`page/file?${query}`, contents, signal);
  } catch (error) {
    if (error.status === 413) return refuse(error.message.replace(/\.$/, ""));
    throw error;
  }
  for await (const line of jsonLines(response)) {
    if (line.error) throw new Error(line.error);
    if ("total" in line) expected += line.total - 1;
    else table.add(line);
    showProgress();
  }
}

function showProgress() {
  const done = table.count();
  const [some, all] = [done, expected].map((number) => number.toLocaleString("en"));
  const wasOnCancel = document.activeElement === find("#cancel");
  find("#class").hidden = !running && !done;
  find("#status").textContent = running
    ? `Checked ${some} of ${all}`
    : done < expected
      ? `Stopped after ${some} of ${all}`
      : `${some} document${done === 1 ? "" : "s"}`;
  Object.assign(find("progress"), { max: expected, value: done, hidden: !running });
  find("#cancel").hidden = !running;
  for (const id of ["#spreadsheet", "#reports", "#clear"]) find(id).hidden = Boolean(running);
  if (wasOnCancel && !running) find("#status").focus();
}

async function filesIn(entry) {
  if (entry.isFile) {
    return [{ name: entry.fullPath.slice(1), open: () => new Promise((...ends) => entry.file(...ends)) }];
  }
  const [reader, found] = [entry.createReader(), []];
  // A folder's entries come a hundred at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(await Promise.all(some.filter(({ name }) => !LITTER.test(name)).map(filesIn)));
  }
  return found.flat(2);
}

const named = (file) => ({ name: file.webkitRelativePath || file.name, open: () => file });
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", saying(async (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : named(item.getAsFile());
  });
  await check((await Promise.all(found)).flat());
}));

for (const button of document.querySelectorAll("[data-opens]")) {
  const input = document.getElementById(button.dataset.opens);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", saying(() => {
    const files = [...input.files].map(named);
    input.value = "";
    return check(files);
  }));
}

const held = () => table.inOrder().map(({ row, article }) => ({ row, article }));
find("#spreadsheet").addEventListener("click", saying(() => download("page/spreadsheet", held().map(({ row }) => row))));
find("#reports").addEventListener("click", saying(() => download("page/reports", held())));
find("#cancel").addEventListener("click", () => running.abort());
find("#clear").addEventListener("click", () => {
  table.clear();
  showProgress();
  find("[data-opens]").focus();
});
// The server keeps nothing, so leaving the page loses the table.
addEventListener("beforeunload", (event) => (running || table.count()) && event.preventDefault());
