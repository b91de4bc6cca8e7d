// The tabs, and the forms for one text and for two.
import "./files.js";
import { post } from "./server.js";
import { element, find, report, saying, showTab } from "./view.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
tabs.forEach((tab, place) => {
  tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls")));
  tab.addEventListener("keydown", (event) => {
    const next = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tabs.at(next % tabs.length).focus();
    tabs.at(next % tabs.length).click();
  });
});

/** `answer` gives the elements to show for the form's texts. */
function onSubmit(panel, answer) {
  const [form, outcome] = [find(`${panel} form`), find(`${panel} .outcome`)];
  const boxes = [...form.querySelectorAll("textarea")];
  let running = null;

  // A verdict must never stand under a text that it is not about.
  function forget() {
    running?.abort();
    outcome.replaceChildren();
    form.ariaBusy = false;
  }

  form.addEventListener("input", forget);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", saying(async (event) => {
    event.preventDefault();
    forget();
    const { signal } = (running = new AbortController());
    form.ariaBusy = true;
    try {
      outcome.replaceChildren(...(await answer(boxes.map((box) => box.value), signal)));
      for (const box of boxes) box.scrollTop = 0;
      outcome.focus({ preventScroll: true });
      outcome.querySelector(".card").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) form.ariaBusy = false;
    }
  }));
}

onSubmit("#paste", async ([text], signal) => [report(await (await post("page/text", { text }, signal)).json())]);
onSubmit("#compare", async (texts, signal) => {
  const { summary, documents } = await (await post("page/pair", { texts }, signal)).json();
  return [element(summary), ...documents.map(report)];
});

find("#text").addEventListener("input", ({ target }) => {
  const words = target.value.match(/\S+/g)?.length ?? 0;
  find("#words").textContent = words ? `${words.toLocaleString("en")} word${words === 1 ? "" : "s"}` : "";
});
