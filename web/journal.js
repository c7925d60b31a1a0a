// Highlights a record's lines, searches, and copies commands. Every page can be read without it.

/** @typedef {[label: string, title: string, text: string, path: string]} Hit */
/** @typedef {[session: string, path: string, lines: [id: number, speaker: string, text: string][]]} Transcript */

/** The scripts under search/ fill this in. */
const searchData = { records: /** @type {Hit[][]} */ ([]), transcripts: /** @type {Transcript[]} */ ([]) };

const MOST_SHOWN = 100;
const parameters = new URLSearchParams(location.search);
const query = /** @type {HTMLInputElement} */ (find("#query"));

/** @param {string} selector @param {ParentNode} within */
function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** Strings become text nodes, so nothing here is ever parsed as markup.
 * @param {string} tag @param {(string | Node)[]} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {HTMLElement} record */
function showEvidence(record) {
  const lines = [...document.querySelectorAll(".leaf > p")];
  const spans = (record.dataset.spans ?? "").split(" ").map((span) => span.split("-").map(Number));
  for (const [start, end] of spans) {
    for (const line of lines.slice(start, end + 1)) line.classList.add("cited");
  }
  const [bar, next] = [find("#citing"), find("#citing button")];
  find("p", bar).append(...record.childNodes);
  bar.hidden = false;
  next.hidden = spans.length < 2;
  let shown = 0;
  next.addEventListener("click", () => {
    shown = (shown + 1) % spans.length;
    lines[spans[shown][0]].scrollIntoView();
  });
}

/** Blind to case, accents and the style of apostrophes. @param {string} text */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").toLowerCase();
}

/** @param {string} text @param {string[]} words */
function marked(text, words) {
  const isFound = (/** @type {string} */ piece) => words.some((word) => fold(piece).includes(word));
  return text.split(/([^\p{L}\p{M}\p{N}'’]+)/u).map((piece) => (isFound(piece) ? element("mark", piece) : piece));
}

/** Returns a function that lists the hits that hold every word of a query, exact phrases first.
 * @param {HTMLElement} section @param {string} title @param {Hit[]} hits */
function searcher(section, title, hits) {
  const folded = hits.map(([, name, text]) => fold(`${name} ${text}`));
  return (/** @type {string[]} */ words) => {
    const matching = [...hits.keys()].filter((at) => words.every((word) => folded[at].includes(word)));
    const phrase = words.join(" ");
    const isLoose = (/** @type {number} */ at) => Number(!folded[at].includes(phrase));
    const shown = matching.sort((a, b) => isLoose(a) - isLoose(b)).slice(0, MOST_SHOWN);
    const items = shown.map((at) => {
      const [label, name, text, path] = hits[at];
      const link = element("a", element("small", label), element("b", ...marked(name, words)));
      link.append(element("span", ...marked(text, words)));
      link.setAttribute("href", `../${path}`);
      return element("li", link);
    });
    const count = matching.length > MOST_SHOWN ? `the first ${MOST_SHOWN} of ${matching.length}` : matching.length;
    find("h2", section).textContent = `${title}: ${count || "none"}`;
    find("ol", section).replaceChildren(...items);
    section.hidden = false;
  };
}

/** The transcripts are large, so they are loaded only once there is a query. @param {string[]} paths */
async function loadLines(paths) {
  const loads = paths.map((path) => {
    const script = Object.assign(document.createElement("script"), { src: `../${path}`, async: false });
    document.head.append(script);
    return new Promise((done) => Object.assign(script, { onload: done, onerror: done }));
  });
  await Promise.all(loads);
  return searchData.transcripts.flatMap(([session, path, lines]) =>
    lines.map(
      ([id, speaker, text]) => /** @type {Hit} */ ([`${session} · line ${id}`, speaker, text, `${path}#L${id}`]),
    ),
  );
}

/** @param {HTMLElement} results */
function startSearch(results) {
  const inRecords = searcher(find("#found-records"), "Records", searchData.records.flat());
  /** @type {Promise<typeof inRecords> | undefined} */
  let inLines;
  const search = async () => {
    const typed = query.value;
    const words = fold(typed).split(/\s+/).filter(Boolean);
    find("#searched").textContent = words.length ? `For “${typed.trim()}”` : "Type in the search box above.";
    results.hidden = words.length === 0;
    if (results.hidden) return;
    inRecords(words);
    const paths = (results.dataset.transcripts ?? "").split(" ");
    inLines ??= loadLines(paths).then((lines) => searcher(find("#found-lines"), "Lines", lines));
    const show = await inLines;
    if (typed === query.value) show(words);
  };
  query.value ||= parameters.get("q") ?? "";
  query.addEventListener("input", search);
  // So that coming back from a result finds the same query.
  query.addEventListener("change", () => history.replaceState(null, "", `?${new URLSearchParams({ q: query.value })}`));
  query.focus();
  return search();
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
  if (event.key === "/" && event.target !== query) {
    event.preventDefault();
    query.focus();
  }
});

document.addEventListener("DOMContentLoaded", () => {
  const record = document.getElementById(`record-${parameters.get("record")}`);
  if (record) showEvidence(record);
});

// Only now, so that the page is shown before the transcripts are loaded.
addEventListener("load", () => {
  const results = document.getElementById("results");
  if (results) setTimeout(startSearch, 0, results);
});
