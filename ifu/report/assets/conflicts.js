// The chart, the list of conflicts, and the one conflict that is drawn in full.

const STATES = ["open", "proposed", "accepted", "settled", "applied"];
const CHART_ROWS = 14;
const data = JSON.parse($("#data").textContent);
const needsPerson = (conflict) => conflict.state === "open" || conflict.state === "proposed";
const conflicts = data.conflicts.sort((a, b) => needsPerson(b) - needsPerson(a));
const browser = { states: new Set(), shown: conflicts, current: null, candidate: 0, patches: false };

function byState(some) {
  const counts = tally(some, (conflict) => conflict.state);
  return STATES.filter((state) => counts.has(state)).map((state) => [state, counts.get(state)]);
}

function showOnly({ state, folder = "", search = "" }) {
  browser.states = new Set(state ? [state] : []);
  $("#folder").value = folder;
  $("#strategy").value = "";
  $("#search").value = search;
  drawFilters($("#conflicts .filters"), byState(conflicts), browser.states, filterConflicts);
  location.hash = "conflicts";
}

function drawChart() {
  const bar = (some, most, folder) => {
    const parts = byState(some).map(([state, count]) => {
      const part = el(`button.part.${state}`, count / most > 0.035 && `${count}`);
      part.style.width = `${(100 * count) / most}%`;
      part.title = part.ariaLabel = `${count} ${state}`;
      return set(part, { onclick: () => showOnly({ state, folder }) });
    });
    return el("div.bar", parts);
  };
  const folders = [...tally(conflicts, (c) => c.folder)].sort((a, b) => b[1] - a[1]);
  const rows = folders.slice(0, CHART_ROWS).flatMap(([folder, count]) => [
    set(el("button.label", folder), { title: folder, onclick: () => showOnly({ folder }) }),
    bar(conflicts.filter((c) => c.folder === folder), folders[0][1], folder),
    el("span.amount", `${count}`),
  ]);
  const rest = folders.slice(CHART_ROWS);
  const inRest = rest.reduce((sum, [, count]) => sum + count, 0);
  const legend = byState(conflicts).map(([state, count]) =>
    set(el(`button.chip.${state}`, el("i.dot"), state, el("b", `${count}`)), {
      onclick: () => showOnly({ state }),
    }),
  );
  $("#chart").append(
    el("div.whole", bar(conflicts, conflicts.length, "")),
    el("div.filters", legend),
    el("div.folders", rows),
    rest.length ? el("p.muted", `And ${inRest} in ${rest.length} smaller folders.`) : "",
  );
}

function fillSelect(select, all, key) {
  const counts = [...tally(conflicts, key)].sort();
  select.append(new Option(all, ""), ...counts.map(([k, n]) => new Option(`${k} (${n})`, k)));
  select.onchange = filterConflicts;
}

// What settled it or might; failing that, what kind of conflict it is.
const sortOf = (c) => (c.state === "open" ? c.kind : (c.strategy ?? "by a person"));

function drawList() {
  for (const conflict of conflicts) {
    const cut = conflict.path.lastIndexOf("/") + 1;
    const name = conflict.path.slice(cut) + (conflict.line ? `:${conflict.line}` : "");
    conflict.row = el(
      `div.item.${conflict.state}`,
      el("div.row", el("i.dot"), el("span.name.grow", name), el("span.muted", sortOf(conflict))),
      el("div.where.muted", conflict.path.slice(0, cut) || "./"),
    );
    set(conflict.row, { role: "option", title: conflict.state, onclick: () => choose(conflict) });
    $("#list").append(conflict.row);
  }
}

function searchText(conflict) {
  const { id, path, reason, rule, guard, owners, strategy, kind } = conflict;
  const commits = (conflict.commits ?? []).flat().flatMap((sha) => {
    return [sha, data.commits[sha].subject, data.commits[sha].author];
  });
  const code = (conflict.patches ?? []).flat().map((line) => line.slice(1).join(""));
  const facts = [id, path, reason, rule, guard, owners, strategy, kind, conflict.function];
  return [...facts, ...commits, ...code].join("\n").toLowerCase();
}

function filterConflicts() {
  const words = searchWords();
  const [folder, sort] = [$("#folder").value, $("#strategy").value];
  for (const conflict of conflicts) {
    conflict.row.hidden = !(
      (!browser.states.size || browser.states.has(conflict.state)) &&
      (!folder || conflict.folder === folder) &&
      (!sort || sortOf(conflict) === sort) &&
      (!words.length || hasAll((conflict.text ??= searchText(conflict)), words))
    );
  }
  browser.shown = conflicts.filter((conflict) => !conflict.row.hidden);
  choose(browser.shown.includes(browser.current) ? browser.current : browser.shown[0]);
}

function choose(conflict) {
  if (browser.current) browser.current.row.ariaSelected = false;
  set(browser, { current: conflict, candidate: 0 });
  drawDetail();
  $("#detail").scrollTop = 0;
  if (!conflict) return;
  conflict.row.ariaSelected = true;
  conflict.row.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#conflict-${conflict.id}`);
}

function moveConflict(step, wanted = () => true) {
  const { shown, current } = browser;
  const at = shown.indexOf(current);
  const ahead = step > 0 ? shown.slice(at + 1) : shown.slice(0, at).reverse();
  const next = ahead.find(wanted);
  if (next) choose(next);
}

function switchView(change) {
  set(browser, change);
  drawDetail();
}

function commitList(side, shas) {
  const rows = shas.map((sha) => {
    const { subject, author, date, url } = data.commits[sha];
    const by = el("span.muted", ` ${author}, ${date}`);
    return el("p.row.top", link(sha.slice(0, 7), url), el("span.grow", subject, by));
  });
  const none = el("p.muted", "None found.");
  return el("div.card", el("h2", `${side}'s commits`), el("div.few", rows.length ? rows : none));
}

function candidatesCard(conflict) {
  const number = browser.candidate % conflict.candidates.length;
  const candidate = conflict.candidates[number];
  const tabs = conflict.candidates.map((each, n) =>
    set(el("button.chip", el("b", `${n + 1}`), each.strategy), {
      ariaPressed: n === number,
      onclick: () => switchView({ candidate: n }),
    }),
  );
  const sources = [["fork", "fork's"], ["upstream", "upstream's"], ["new", "new"]];
  const key = sources.map(([kind, label]) => el(`span.key.${kind}`, label));
  const open = needsPerson(conflict);
  const take = `${data.resolve} ${conflict.id} --take ${number + 1}`;
  return el(
    "div.card",
    el("div.row", el("h2", open ? "Candidates" : "Result"), el("div.filters.grow", open && tabs), key),
    open && el("p", prose(candidate.reason)),
    resultView(conflict, candidate),
    open && data.resolve && el("p.step", el("code", take)),
  );
}

function sidesCard(conflict) {
  const asPatches = browser.patches || !conflict.hasMarkers;
  const views = ["three-way", "patches"].map((name, n) =>
    set(el("button.chip", name), {
      ariaPressed: Boolean(n) === asPatches,
      onclick: () => switchView({ patches: Boolean(n) }),
    }),
  );
  const marks = Object.values(conflict.platforms).join("");
  return el(
    "div.card",
    el(
      "div.row",
      el("h2", "Sides"),
      el("div.filters.grow", conflict.hasMarkers && views),
      marks.includes("h") && el("span.key.hip", "ROCm only"),
      marks.includes("c") && el("span.key.cuda", "CUDA only"),
    ),
    asPatches ? patchView(conflict) : threeWayView(conflict),
  );
}

function drawDetail() {
  const conflict = browser.current;
  if (!conflict) return $("#detail").replaceChildren(el("p.muted", "No conflict matches."));
  const definitions = (pairs) =>
    el("dl", pairs.flatMap(([term, text]) => (text ? [el("dt", term), el("dd", prose(text))] : [])));
  const { kind, guard, owners, rule, state, strategy, reason } = conflict;
  const isRepeated = state === "proposed" && reason === conflict.candidates[0]?.reason;
  const facts = Object.entries({ kind, in: conflict.function, guard, owner: owners, rule });
  const where = conflict.path + (conflict.line ? `:${conflict.line}` : "");
  const parts = el(
    "div.stack",
    el(
      "div.card",
      el(
        "div.row",
        el(`span.badge.${state}`, state),
        el("b.grow", link(where, conflict.url)),
        el("span.mono.muted", conflict.id),
      ),
      !isRepeated && el("p", !needsPerson(conflict) && strategy && el("span.tag", strategy), " ", prose(reason)),
      el("p.facts", facts.map(([n, text]) => text && el("span", `${n} `, el("code", text)))),
    ),
    conflict.patches && sidesCard(conflict),
    conflict.candidates?.length && candidatesCard(conflict),
    needsPerson(conflict) &&
      el("div.pair", ["The fork", "Upstream"].map((s, n) => commitList(s, conflict.commits[n]))),
    conflict.declined?.length && el("div.card", el("h2", "Declined"), definitions(conflict.declined)),
  );
  $("#detail").replaceChildren(parts);
}

if (conflicts.length) {
  drawChart();
  drawList();
  fillSelect($("#folder"), "All folders", (conflict) => conflict.folder);
  fillSelect($("#strategy"), "All kinds", sortOf);
  drawFilters($("#conflicts .filters"), byState(conflicts), browser.states, filterConflicts);
}
