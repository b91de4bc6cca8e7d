// The table of documents: its rows, their order, and the report that a row opens.
import { element, find, report } from "./view.js";

const body = find("#class tbody");
const headers = [...document.querySelectorAll("#class thead th")];
const collator = new Intl.Collator(undefined, { numeric: true });
const documents = new Map(); // what the server sent, by its table row
let order = null;
let opened = null;

export const count = () => documents.size;
export const inOrder = () => [...body.rows].map((line) => documents.get(line));

export function add(shown) {
  const line = element(shown.line);
  documents.set(line, shown);
  body.insertBefore(line, order ? placeFor(line) : null);
  const badge = find(`#class [data-verdict=${shown.row.verdict}]`);
  badge.hidden = false;
  badge.firstElementChild.value++;
}

export function clear() {
  documents.clear();
  body.replaceChildren();
  opened = null;
  for (const badge of document.querySelectorAll("#class [data-verdict]")) {
    badge.hidden = true;
    badge.firstElementChild.value = "";
  }
}

function placeFor(line) {
  let [low, high] = [0, body.rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = order(line, body.rows[middle]) < 0 ? [low, middle] : [middle + 1, high];
  }
  return body.rows[low] ?? null;
}

/** Empty cells come last either way. */
function by(column, sign) {
  return (...lines) => {
    const cells = lines.map((line) => line.cells[column]);
    const [a, b] = cells.map((cell) => cell.dataset.key ?? cell.textContent);
    if (!a || !b) return !a - !b;
    return sign * ("key" in cells[0].dataset ? a - b : collator.compare(a, b));
  };
}

headers.forEach((header, column) => {
  header.firstElementChild.addEventListener("click", () => {
    const before = header.getAttribute("aria-sort");
    const ascends = before ? before === "descending" : !header.classList.contains("number");
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    order = by(column, ascends ? 1 : -1);
    for (const line of [...body.rows].sort(order)) body.append(line);
  });
});

// A report is a step in the browser's history, so that its back button returns to the table.
function showHistory() {
  const isOpen = Boolean(history.state?.report && opened);
  find("#report").hidden = !isOpen;
  find("#start").hidden = find("#panels").hidden = isOpen;
  const outcome = find("#report .outcome");
  outcome.replaceChildren(...(isOpen ? [report(documents.get(opened))] : []));
  if (isOpen) {
    scrollTo(0, 0);
    outcome.focus({ preventScroll: true });
  } else {
    opened?.querySelector("a").focus();
  }
}

export function closeReport() {
  if (!find("#report").hidden) history.back();
}

body.addEventListener("click", (event) => {
  const line = event.target.closest("tr");
  if (!documents.get(line)?.article) return;
  event.preventDefault();
  opened = line;
  history.pushState({ report: true }, "");
  showHistory();
});
addEventListener("popstate", showHistory);
addEventListener("keydown", (event) => event.key === "Escape" && closeReport());
find("#back").addEventListener("click", closeReport);
