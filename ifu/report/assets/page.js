// Tabs, search, the theme and the keys.

const tabs = $$("nav a");
const severities = new Set();
let section = $("#overview");

function openTab() {
  const id = location.hash.match(/^#conflict-(\w+)$/)?.[1];
  const tab = tabs.find((each) => each.hash === (id ? "#conflicts" : location.hash)) ?? tabs[0];
  section = $(tab.hash);
  for (const each of $$("main > section")) each.hidden = each !== section;
  for (const each of tabs) each.ariaCurrent = each === tab ? "page" : null;
  const named = conflicts.find((conflict) => conflict.id === id);
  if (named) choose(named);
  filter();
}

function filter() {
  $("#nothing").hidden = true;
  if (section.id === "conflicts") return filterConflicts();
  const words = searchWords();
  const matches = (element) => hasAll((element.text ??= element.textContent.toLowerCase()), words);
  const rows = $$("[data-row]", section);
  for (const row of rows) {
    const { state } = row.dataset;
    row.hidden = (state && severities.size && !severities.has(state)) || !matches(row);
    const parts = $$("[data-part]", row);
    const byTitle = parts.length && matches($("summary", row));
    for (const part of parts) part.hidden = !byTitle && !matches(part);
    if (parts.length) row.open = words.length > 0 && !byTitle;
  }
  $("#nothing").hidden = !rows.length || rows.some((row) => !row.hidden);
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
  // The overview has nothing to search, so the search goes to the first tab that has.
  if (section.id === "overview" && tabs[1] && $("#search").value) location.hash = tabs[1].hash;
  else filter();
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
  n: () => moveConflict(1, needsPerson),
  c: () => switchView({ candidate: browser.candidate + 1 }),
  v: () => switchView({ patches: !browser.patches }),
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("#keys").open) return;
  if (key === "Escape") {
    $("#search").value = "";
    filter();
  }
  if (target.matches("input, select")) {
    if (key === "Escape" || key === "Enter") target.blur();
  } else if (key === "Enter" && target.matches("details")) {
    target.open = !target.open;
  } else {
    const action = KEYS[key] ?? (section.id === "conflicts" && CONFLICT_KEYS[key]);
    if (!action) return;
    event.preventDefault();
    action();
  }
});
addEventListener("hashchange", openTab);
$("#search").oninput = search;
$("#theme").onclick = switchTheme;
$("#help").onclick = KEYS["?"];
$("#keys").onclick = () => $("#keys").close();
for (const button of $$("[data-search]")) {
  button.onclick = () => showOnly({ search: button.dataset.search });
}
for (const pre of $$("pre.patch")) {
  pre.parentElement.addEventListener("toggle", () => colourPatch(pre), { once: true });
}
const found = tally($$("#findings [data-row]"), (row) => row.dataset.state);
drawFilters($("#findings .filters"), found, severities, filter);
openTab();
