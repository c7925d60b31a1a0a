// What a page of `notarius serve` adds: it follows changes to the campaign. Its forms work without it.

const liveBar = find("#live");
const planLink = find("#plan");
/** A page with unsaved input is not loaded again behind the user's back. */
let hasInput = document.getElementById("refusal") !== null;

async function followChanges() {
  let isRunning = false;
  try {
    if (!document.hidden) {
      const state = await (await fetch(`${liveBar.dataset.root}live/state.json`)).json();
      isRunning = state.is_running;
      showStatus(state.status);
      const isOutdated = "version" in state && `${state.version}` !== liveBar.dataset.version;
      const hasRunEnded = document.getElementById("progress") && !isRunning;
      if ((isOutdated || hasRunEnded) && !hasInput) location.reload();
    }
  } catch {
    showStatus("Notarius has stopped. Start `notarius serve` again.");
  }
  setTimeout(followChanges, isRunning ? 300 : 1500);
}

/** @param {string | null} status */
function showStatus(status) {
  for (const shown of [planLink, document.getElementById("progress")]) {
    if (shown && shown.textContent !== (status ?? "Plan")) shown.textContent = status ?? "Plan";
  }
  planLink.classList.toggle("waiting", status !== null);
}

document.addEventListener("input", ({ target }) => {
  hasInput ||= target instanceof Element && target.closest("form[method=post]") !== null;
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.matches(".all"))) return;
  for (const box of target.form?.querySelectorAll("input") ?? []) {
    if (box.name === "pick") box.checked = target.checked;
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post") return;
  // A second click would do the same thing twice.
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  hasInput = true;
});

// Back may show the page as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

/** The message takes the focus, so that it is read out and Undo is one Tab away. Closing it gives the focus back.
 * @param {HTMLElement} outcome */
function offerOutcome(outcome) {
  const before = find(".entry:target a.fix") ?? document.activeElement;
  const close = (/** @type {Event} */ event) => {
    event.preventDefault();
    outcome.remove();
    before.focus({ preventScroll: true });
  };
  find("#close").addEventListener("click", close);
  outcome.addEventListener("keydown", (event) => event.key === "Escape" && close(event));
  outcome.focus({ preventScroll: true });
  history.replaceState(history.state, "", location.pathname);
}

addEventListener("load", () => {
  const outcome = document.getElementById("outcome");
  if (outcome) requestAnimationFrame(() => offerOutcome(outcome));
});

void followChanges();
