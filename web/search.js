// The search page: loads the data, and lists what matching.js finds in it.

/** @typedef {[session: string, label: string, title: string, text: string, path: string]} Hit */
/** @typedef {[session: string, path: string, lines: [id: number, speaker: string, text: string][]]} Transcript */

/** The scripts under search/ fill this in. */
const searchData = { records: /** @type {Hit[][]} */ ([]), transcripts: /** @type {Transcript[]} */ ([]) };

const FIRST_SHOWN = 20;
const MORE_SHOWN = 100;
const results = find("#results");
const sessionChoice = /** @type {HTMLSelectElement} */ (find("#session"));
const orderChoice = /** @type {HTMLSelectElement} */ (find("#order"));
const controls = [query, sessionChoice, orderChoice];

/** Strings become text nodes, so nothing here is ever parsed as markup.
 * @param {string} tag @param {(string | Node)[]} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** The data are large, so they are loaded only once there is a query. */
async function load() {
  const wanted = [...sessionChoice.options].filter((option) => option.dataset.path);
  const loads = ["search/records.js", ...wanted.map((option) => option.dataset.path)].map((path) => {
    const script = Object.assign(document.createElement("script"), { src: `../${path}`, async: false });
    document.head.append(script);
    return new Promise((done) => Object.assign(script, { onload: done, onerror: done }));
  });
  await Promise.all(loads);

  // A script that was cut short loads with no error, so this looks at what has arrived.
  const lost = wanted.filter(({ value }) => !searchData.transcripts.some(([session]) => session === value));
  const missing = [
    ...(searchData.records.length > 0 ? [] : ["the records"]),
    ...(lost.length > 0 ? [`the lines of ${lost.map(({ value }) => value).join(", ")}`] : []),
  ];
  find("#missing b").textContent = missing.join(" and ");
  find("#missing").hidden = missing.length === 0;

  const [index, hits] = [new Index(results.dataset.smallWords?.split(" ") ?? []), searchData.records.flat()];
  for (const [, , title, text] of hits) index.add("", `${title} ${text}`, false);
  const recordCount = hits.length;
  for (const [session, path, lines] of searchData.transcripts) {
    for (const [id, speaker, text] of lines) {
      index.add(speaker, text, id !== lines[0][0]);
      hits.push([session, `line ${id}`, speaker, text, `${path}#L${id}`]);
    }
  }
  return { index, hits, recordCount, hasRecords: searchData.records.length > 0, hasLines: lost.length === 0 };
}

/** One hit for the lines that a phrase runs across. @param {Hit[]} hits @returns {Hit} */
function joined(hits) {
  if (hits.length === 1) return hits[0];
  const [session, , speaker, , path] = hits[0];
  const [first, last] = [hits[0], hits[hits.length - 1]].map(([, label]) => label.replace("line ", ""));
  return [session, `lines ${first}–${last}`, speaker, hits.map((hit) => hit[3]).join(" "), path];
}

/** @param {Hit} hit @param {(piece: string) => boolean} isFound */
function listItem([session, label, title, text, path], isFound) {
  const marked = (/** @type {string} */ words) =>
    words.split(/([^\p{L}\p{M}\p{N}'’]+)/u).map((piece) => (isFound(piece) ? element("mark", piece) : piece));
  const link = element("a", element("small", session ? `${session} · ${label}` : label));
  link.append(element("b", ...marked(title)), element("span", ...marked(text)));
  link.setAttribute("href", `../${path}`);
  return element("li", link);
}

/** How many of each list are shown is part of the address, so that Back finds as many.
 * @param {"records" | "lines"} name @param {Hit[]} hits @param {boolean} isWhole
 * @param {(piece: string) => boolean} isFound */
function showList(name, hits, isWhole, isFound) {
  const section = find(`#found-${name}`);
  const [list, more] = [find("ol", section), find("button", section)];
  const showUpTo = (/** @type {number} */ count) => {
    list.append(...hits.slice(list.children.length, count).map((hit) => listItem(hit, isFound)));
    more.hidden = hits.length <= count;
    more.textContent = `Show more (${(hits.length - count).toLocaleString("en")} left)`;
  };
  list.replaceChildren();
  showUpTo(Number(parameters.get(name)) || FIRST_SHOWN);
  more.onclick = () => {
    const shown = list.children.length;
    parameters.set(name, `${shown + MORE_SHOWN}`);
    history.replaceState(history.state, "", `?${parameters}`);
    showUpTo(shown + MORE_SHOWN);
    find("a", list.children[shown]).focus();
  };
  const count = hits.length.toLocaleString("en");
  const said = isWhole ? (hits.length > 0 ? count : "none") : hits.length > 0 ? `${count} or more` : "unknown";
  for (const label of document.querySelectorAll(`[data-count=${name}]`)) label.textContent = said;
}

/** @type {ReturnType<typeof load> | undefined} */
let loading;

async function search() {
  const status = find("#searched");
  if (wordsOf(query.value).length > 0) {
    if (!loading) status.textContent = "Searching…";
    loading ??= load();
  }
  const data = await loading;
  const [typed, session] = [query.value, sessionChoice.value];
  results.hidden = !data || wordsOf(typed).length === 0;
  if (!data || results.hidden) {
    status.textContent = "Type in the search box above. Put a phrase in quotation marks.";
    return;
  }
  const { index, hits, recordCount, hasRecords, hasLines } = data;
  const { texts, isPartial, isFound } = index.find(
    typed,
    orderChoice.value,
    (at) => !session || hits[at][0] === session,
  );
  const those = (/** @type {boolean} */ isLine) =>
    texts.filter(([at]) => at >= recordCount === isLine).map(([at, last]) => joined(hits.slice(at, last + 1)));
  showList("records", those(false), hasRecords, isFound);
  showList("lines", those(true), hasLines, isFound);
  status.textContent = isPartial
    ? `Nothing holds every word of “${typed.trim()}”. These hold the rarer ones.`
    : `For “${typed.trim()}”`;
}

/** Typing is waited out, since a search of one letter finds nearly everything. */
let pause = 0;

function searchAnew() {
  clearTimeout(pause);
  for (const name of ["records", "lines"]) parameters.delete(name);
  for (const { name, value } of controls) parameters.set(name, value);
  history.replaceState(history.state, "", `?${parameters}`);
  void search();
}

for (const control of controls) {
  control.value = parameters.get(control.name) ?? control.value;
  control.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(searchAnew, 120);
  });
}
query.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  searchAnew();
});
if (!place) query.focus();
search().then(returnToPlace);
