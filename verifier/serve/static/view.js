// What the page's parts share. All markup comes from the server's templates, which escape users' text.
import { download } from "./server.js";

export const find = (selector) => document.querySelector(selector);

export function element(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

/** Wraps an event's handler, so that its failure is said on the page. */
export function saying(action) {
  return async (event) => {
    const alert = find("#alert");
    alert.hidden = true;
    try {
      await action(event);
    } catch (error) {
      alert.textContent = error.message;
      alert.hidden = false;
      alert.scrollIntoView({ block: "nearest" });
    }
  };
}

export function report({ row, article }) {
  const shown = element(article);
  const save = find("#save").content.firstElementChild.cloneNode(true);
  save.addEventListener("click", saying(() => download("page/report", { row, article })));
  shown.querySelector("h1").after(save);
  return shown;
}

export function showTab(id) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = document.getElementById(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", !panel.hidden);
    tab.tabIndex = panel.hidden ? -1 : 0;
  }
}
