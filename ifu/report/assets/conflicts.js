// The list of conflicts, and the one conflict that is drawn in full.

const STATES = ["open", "proposed", "accepted", "settled", "applied"];
const data = JSON.parse($("#data").textContent);
const needsPerson = (conflict) => conflict.state === "open" || conflict.state === "proposed";
const conflicts = data.conflicts.sort((a, b) => needsPerson(b) - needsPerson(a));
const browser = { shown: conflicts, current: null, patches: false };

function byState(some) {
  const counts = tally(some, (conflict) => conflict.state);
  return STATES.filter((state) => counts.has(state)).map((state) => [state, counts.get(state)]);
}

function fillSelect(name, all, key) {
  const select = $(`#${name}`);
  const counts = [...tally(conflicts, key)].sort();
  select.append(new Option(all, ""), ...counts.map(([k, n]) => new Option(`${k} (${n})`, k)));
  select.onchange = () => narrow({ [name]: select.value });
}

// What settled it or might; failing that, what kind of conflict it is.
const sortOf = (c) => (c.state === "open" ? c.kind : c.strategy || "by a person");

function drawList() {
  for (const conflict of conflicts) {
    const cut = conflict.path.lastIndexOf("/") + 1;
    const name = conflict.path.slice(cut) + (conflict.line ? `:${conflict.line}` : "");
    conflict.row = el(
      `div.item.${conflict.state}`,
      el("div.row", el("i.dot"), el("span.name.grow", name), el("span.muted", sortOf(conflict))),
      el("div.where.muted", conflict.path.slice(0, cut) || "./"),
    );
    set(conflict.row, { role: "option", title: conflict.state, onclick: () => pick(conflict) });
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

function isListed(conflict) {
  const words = searchWords();
  return (
    (!view.states.length || view.states.includes(conflict.state)) &&
    (!view.folder || conflict.folder === view.folder) &&
    (!view.sort || sortOf(conflict) === view.sort) &&
    (!view.file || conflict.path === view.file) &&
    (!view.dropping || conflict.dropped > 0) &&
    (!words.length || hasAll((conflict.text ??= searchText(conflict)), words))
  );
}

function drawConflictFilters() {
  const container = $("#conflicts .filters");
  drawFilters(container, byState(conflicts), view.states, (states) => narrow({ states }));
  const chip = (label, count, ariaPressed, filters) =>
    set(el("button.chip", label, el("b", count)), { ariaPressed, onclick: () => narrow(filters) });
  const dropping = conflicts.filter((conflict) => conflict.dropped).length;
  container.append(
    dropping ? chip("dropped the fork's lines", `${dropping}`, view.dropping, { dropping: !view.dropping }) : "",
    view.file ? chip(view.file.split("/").at(-1), "×", true, { file: "" }) : "",
  );
  [$("#folder").value, $("#sort").value] = [view.folder, view.sort];
}

// With `mayChoose`, the first match stands in for a conflict that the filters hide.
function filterConflicts(mayChoose) {
  drawConflictFilters();
  for (const conflict of conflicts) conflict.row.hidden = !isListed(conflict);
  browser.shown = conflicts.filter((conflict) => !conflict.row.hidden);
  const { shown, current } = browser;
  choose(mayChoose ? (shown.includes(current) ? current : shown[0]) : undefined);
  if (mayChoose && !shown.length) history.replaceState(view, "", "#conflicts");
  return [shown.length, conflicts.length];
}

function choose(conflict) {
  if (conflict !== browser.current) {
    if (browser.current) browser.current.row.ariaSelected = false;
    browser.current = conflict;
    drawDetail();
    $("#detail").scrollTop = 0;
  }
  if (!conflict) return;
  conflict.row.ariaSelected = true;
  conflict.row.scrollIntoView({ block: "nearest" });
  history.replaceState(view, "", `#conflict-${conflict.id}`);
}

function pick(conflict) {
  $("#notice").hidden = true;
  choose(conflict);
  $("#detail").focus({ preventScroll: true });
}

function moveConflict(step) {
  const next = browser.shown[browser.shown.indexOf(browser.current) + step];
  if (next) pick(next);
}

function nextForAPerson() {
  const { shown, current } = browser;
  const after = shown.indexOf(current) + 1;
  const next = [...shown.slice(after), ...shown.slice(0, after)].find(needsPerson);
  if (next) pick(next);
}

// Each conflict keeps its own choice, so the command to copy stays what it was.
const chosenOf = (conflict) => conflict.chosen ?? conflict.best ?? 0;

function chooseCandidate(number) {
  const conflict = browser.current;
  if (!conflict || !needsPerson(conflict) || !conflict.candidates.length) return;
  conflict.chosen = (number ?? chosenOf(conflict) + 1) % conflict.candidates.length;
  redraw("#candidates");
}

function showPatches(patches) {
  browser.patches = patches;
  redraw("#sides");
}

function redraw(changedCard) {
  drawDetail();
  $("#detail").focus({ preventScroll: true });
  $(changedCard)?.scrollIntoView({ block: "nearest" });
}

function commandLine(conflict, answer) {
  const after = data.isDryRun && el("span.muted", "on the branch that ", el("code", "ifu merge"), " makes");
  return el("p.step", el("code", `${data.resolve} ${conflict.id} ${answer}`), after);
}

function commitList(side, shas) {
  const rows = shas.map((sha) => {
    const { subject, author, date, url } = data.commits[sha];
    const by = el("span.muted", ` ${author}, ${date}`);
    return el("p.row.top.wraps", link(sha.slice(0, 10), url), el("span.grow", subject, by));
  });
  const none = el("p.muted", "None found.");
  return el("div.card", el("h2", `${side}'s commits`), el("div.few", rows.length ? rows : none));
}

function candidatesCard(conflict) {
  const number = needsPerson(conflict) ? chosenOf(conflict) : 0;
  const candidate = conflict.candidates[number];
  const tabs = conflict.candidates.map((each, n) =>
    set(el("button.chip", el("b", `${n + 1}`), each.strategy), {
      ariaPressed: n === number,
      onclick: () => chooseCandidate(n),
    }),
  );
  const sources = [["fork", "fork's"], ["upstream", "upstream's"], ["new", "new"]];
  const key = sources.map(([kind, label]) => el(`span.key.${kind}`, label));
  const open = needsPerson(conflict);
  return el(
    "div.card#candidates",
    el("div.row.wraps", el("h2", open ? "Candidates" : "Result"), el("div.filters.grow", open && tabs), key),
    open && el("p", prose(candidate.reason)),
    open && candidate.audit.map((line) => el("p.muted", prose(line))),
    open && commandLine(conflict, `--take ${number + 1}`),
    open && conflict.group && commandLine(conflict, `--take ${number + 1} --group`),
    resultView(conflict, candidate),
  );
}

function sidesCard(conflict) {
  const asPatches = browser.patches || !conflict.hasMarkers;
  const views = ["three-way", "patches"].map((name, n) =>
    set(el("button.chip", name), {
      ariaPressed: Boolean(n) === asPatches,
      onclick: () => showPatches(Boolean(n)),
    }),
  );
  const marks = Object.values(conflict.platforms).join("");
  return el(
    "div.card#sides",
    el(
      "div.row.wraps",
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
  if (!conflict) return $("#detail").replaceChildren(el("p.muted", "No conflict is chosen."));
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
        "div.row.wraps",
        el(`span.badge.${state}`, state),
        el("b.grow", link(where, conflict.url)),
        el("span.mono.muted", conflict.id),
      ),
      !isRepeated && el("p", !needsPerson(conflict) && strategy && el("span.tag", strategy), " ", prose(reason)),
      conflict.group && el("p.muted", `One answer can settle its like: ${conflict.group}.`),
      el("p.facts", facts.map(([n, text]) => text && el("span", `${n} `, el("code", text)))),
    ),
    conflict.patches && sidesCard(conflict),
    conflict.candidates?.length && candidatesCard(conflict),
    needsPerson(conflict) &&
      !conflict.candidates.length &&
      el("div.card", el("h2", "To settle it"), commandLine(conflict, conflict.hasMarkers ? "--text FILE" : "--take fork")),
    needsPerson(conflict) &&
      el("div.pair", ["The fork", "Upstream"].map((s, n) => commitList(s, conflict.commits[n]))),
    conflict.declined?.length && el("div.card", el("h2", "Declined"), definitions(conflict.declined)),
  );
  $("#detail").replaceChildren(parts);
}

function drawConflicts() {
  drawList();
  fillSelect("folder", "All folders", (conflict) => conflict.folder);
  fillSelect("sort", "All kinds", sortOf);
}
