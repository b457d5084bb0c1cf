// Search, the theme and the keys.

function filter(mayChoose = true) {
  if ($("#search").value !== view.search) $("#search").value = view.search;
  $("#notice").hidden = true;
  const [shown, all] = section.id === "conflicts" ? filterConflicts(mayChoose) : filterRows();
  $("#matches").textContent = shown < all ? `${shown} of ${all}` : "";
  $("#nothing").hidden = shown > 0 || !all || section.id === "conflicts";
}

function filterRows() {
  const words = searchWords();
  const matches = (element) => hasAll((element.text ??= element.textContent.toLowerCase()), words);
  const rows = $$("[data-row]", section);
  const states = (section.states ??= []);
  for (const container of $$(":scope > .filters", section)) {
    drawFilters(container, tally(rows, (row) => row.dataset.state), states, (chosen) => {
      section.states = chosen;
      filter();
    });
  }
  for (const row of rows) {
    row.hidden = (states.length > 0 && !states.includes(row.dataset.state)) || !matches(row);
    const parts = $$("[data-part]", row);
    const byTitle = parts.length && matches($("summary", row));
    for (const part of parts) part.hidden = !byTitle && !matches(part);
    if (parts.length) row.open = words.length > 0 && !byTitle;
  }
  return [rows.filter((row) => !row.hidden).length, rows.length];
}

function move(step) {
  if (section.id === "conflicts") return moveConflict(step);
  const rows = $$("[data-row]:not([hidden])", section);
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, at + step)]?.focus();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

function search() {
  const filters = { search: $("#search").value };
  // The overview has nothing to search, so the search goes to the first tab that has.
  if (section.id === "overview" && tabs[1] && filters.search) go(tabs[1].hash, filters);
  else {
    // A new search is a step in the history, so that Back returns to what was shown before it.
    if (!view.search) history.pushState(view, "");
    narrow(filters);
  }
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  t: switchTheme,
  "/": () => $("#search").select(),
  "?": () => $("#keys").showModal(),
  ...Object.fromEntries(tabs.map((tab, n) => [n + 1, () => tab.click()])),
};
const CONFLICT_KEYS = {
  n: nextForAPerson,
  c: () => chooseCandidate(),
  v: () => showPatches(!browser.patches),
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("#keys").open) return;
  if (key === "Escape" && view.search) narrow({ search: "" });
  if (target.matches("input, select")) {
    if (key === "Escape" || key === "Enter") scroller().focus({ preventScroll: true });
  } else if (key === "Enter" && target.matches("details")) {
    target.open = !target.open;
  } else {
    const action = KEYS[key] ?? (section.id === "conflicts" && CONFLICT_KEYS[key]);
    if (!action) return;
    event.preventDefault();
    action();
  }
});
addEventListener("popstate", openAddress);
// After that, the browser jumps to a pasted fragment, which takes the focus again.
addEventListener("hashchange", focusScroller);
addEventListener("load", focusScroller);
for (const tab of tabs) {
  tab.onclick = (event) => {
    event.preventDefault();
    go(tab.hash);
  };
}
$("#search").oninput = search;
$("#theme").onclick = switchTheme;
$("#help").onclick = KEYS["?"];
$("#keys").onclick = () => $("#keys").close();
for (const button of $$("[data-search]")) {
  button.onclick = () => showOnly({ search: button.dataset.search });
}
for (const pre of $$("article pre.patch")) colourPatch(pre);
for (const pre of $$("details > pre.patch")) {
  pre.parentElement.addEventListener("toggle", () => colourPatch(pre), { once: true });
}
if (conflicts.length) {
  drawOverview();
  drawConflicts();
}
openAddress();
