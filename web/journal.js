// Keeps the reader's place, highlights a record's lines, and copies commands. Every page can be read without it.

const parameters = new URLSearchParams(location.search);
const query = /** @type {HTMLInputElement} */ (find("#query"));

/** @param {string} selector @param {ParentNode} within */
function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

// The reader's place. A browser restores only a distance from the top, and forgets what was open and what had the focus.

/** An element, as the id of what holds it and its place among the controls there.
 * @typedef {[id: string, at: number]} Address */
/** @typedef {{open: Address[], focus?: Address, y: number, anchor?: [id: string, top: number]}} Place */

const CONTROLS = "a, button, details, summary, input, select";

/** @param {Element} control @returns {Address} */
function addressOf(control) {
  const holder = control.parentElement?.closest("[id]") ?? document.body;
  return [holder.id, [...holder.querySelectorAll(CONTROLS)].indexOf(control)];
}

/** @param {Address} address */
function controlAt([id, at]) {
  const holder = id ? document.getElementById(id) : document.body;
  return /** @type {HTMLElement | undefined} */ (holder?.querySelectorAll(CONTROLS)[at]);
}

/** @returns {Place} */
function currentPlace() {
  const anchor = document.elementFromPoint(innerWidth / 3, innerHeight / 3)?.closest("[id]");
  return {
    open: [...document.querySelectorAll("details[open]")].map(addressOf),
    focus: document.activeElement ? addressOf(document.activeElement) : undefined,
    y: scrollY,
    anchor: anchor ? [anchor.id, anchor.getBoundingClientRect().top] : undefined,
  };
}

/** Where the reader was when they left this entry of the history. It is null on a first visit. @type {Place | null} */
let place = null;
try {
  if (!history.state) history.replaceState(`place ${Math.random()}`, "");
  const key = history.state;
  // After correcting a record in `notarius serve`, the reader is sent to the page that they had left for its form.
  const hasCorrected = parameters.has("outcome") && location.hash.startsWith("#r-");
  place = JSON.parse(sessionStorage.getItem(hasCorrected ? location.pathname : key) ?? "null");
  // A link within the page makes an entry of its own, which has no state yet.
  addEventListener("hashchange", () => history.replaceState(key, ""));
  addEventListener("pagehide", () => {
    for (const name of [key, location.pathname]) sessionStorage.setItem(name, JSON.stringify(currentPlace()));
  });
} catch {
  // A browser that blocks storage still restores the distance from the top.
}

function returnToPlace() {
  if (!place) return;
  for (const address of place.open) controlAt(address)?.setAttribute("open", "");
  const [id, top] = place.anchor ?? ["", 0];
  const anchor = document.getElementById(id);
  if (anchor) anchor.scrollIntoView();
  scrollTo(0, anchor ? scrollY + anchor.getBoundingClientRect().top - top : place.y);
  if (place.focus) controlAt(place.focus)?.focus({ preventScroll: true });
}

/** Unfolds what a link leads to. */
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  let folded = target?.querySelector(":scope > .turns") ?? target?.closest("details");
  for (; folded; folded = folded.parentElement?.closest("details")) folded.setAttribute("open", "");
}

// The evidence of a record.

/** @param {HTMLElement} record */
function showEvidence(record) {
  const lines = [...document.querySelectorAll(".leaf > p")];
  const spans = (record.dataset.spans ?? "").split(" ").map((span) => span.split("-").map(Number));
  for (const [start, end] of spans) {
    for (const line of lines.slice(start, end + 1)) line.classList.add("cited");
  }
  find("#citing p").append(...record.childNodes);
  const back = find("#citing a");
  back.textContent = "Back to the record";
  back.setAttribute("href", `${back.getAttribute("href")}#r-${parameters.get("record")}`);

  const passages = find("#passages");
  let shown = 0;
  const count = () =>
    find("output", passages).replaceChildren(
      spans.length > 1 ? `Passage ${shown + 1} of ${spans.length}` : "1 passage",
    );
  count();
  passages.hidden = false;
  for (const button of passages.querySelectorAll("button")) {
    button.hidden = spans.length < 2;
    button.addEventListener("click", () => {
      shown = (shown + spans.length + Number(button.value)) % spans.length;
      lines[spans[shown][0]].scrollIntoView();
      count();
    });
  }
}

/** Where the clipboard is closed to pages, the command is left selected. @param {HTMLElement} button */
async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.textContent ?? "");
    button.dataset.said = "copied";
  } catch {
    getSelection()?.selectAllChildren(button);
    button.dataset.said = "selected";
  }
  setTimeout(() => delete button.dataset.said, 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(".copy")) void copy(target);
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLElement && event.target.matches("input, textarea, select");
  if (event.key === "/" && !isTyping) {
    event.preventDefault();
    query.focus();
  }
});

const cited = document.getElementById(`record-${parameters.get("record")}`);
if (cited) showEvidence(cited);
addEventListener("hashchange", revealTarget);
if (!place) revealTarget();
// The search page has no place to return to until it has its results.
if (!document.getElementById("results")) {
  returnToPlace();
  // The browser makes its own attempt as the page finishes loading.
  addEventListener("load", () => requestAnimationFrame(returnToPlace));
}
