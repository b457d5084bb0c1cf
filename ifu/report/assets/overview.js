// The overview's chart and lists. Each part leads to its conflicts.

const CHART_ROWS = 14;
const RANKED_FILES = 8;

const showOnly = (filters) => go("#conflicts", { ...NO_FILTERS, ...filters });

function drawChart() {
  const bar = (some, most, folder) => {
    const parts = byState(some).map(([state, count]) => {
      const part = el(`button.part.${state}`, count / most > 0.035 && `${count}`);
      part.style.width = `${(100 * count) / most}%`;
      part.title = part.ariaLabel = `${count} ${state}`;
      return set(part, { onclick: () => showOnly({ states: [state], folder }) });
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
      onclick: () => showOnly({ states: [state] }),
    }),
  );
  $("#chart").append(
    el("div.whole", bar(conflicts, conflicts.length, "")),
    el("div.filters", legend),
    el("div.folders", rows),
    rest.length ? el("p.muted", `And ${inRest} in ${rest.length} smaller folders.`) : "",
  );
}

function drawFiles(card, some, weight, filters) {
  const totals = new Map();
  for (const each of some) totals.set(each.path, (totals.get(each.path) ?? 0) + weight(each));
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  const rows = ranked.slice(0, RANKED_FILES).map(([file, total]) =>
    set(el("button.culprit", el("b", `${total}`), el("span.mono.grow.tail", el("bdi", file))), {
      title: file,
      onclick: () => showOnly({ ...filters, file }),
    }),
  );
  const all = set(el("button.more", `List all ${some.length} conflicts, in ${ranked.length} files`), {
    onclick: () => showOnly(filters),
  });
  card.append(...rows, ranked.length > 1 ? all : "");
  card.hidden = !some.length;
}

function drawOverview() {
  drawChart();
  const left = { states: ["open", "proposed"] };
  drawFiles($("#files"), conflicts.filter(needsPerson), () => 1, left);
  const dropping = conflicts.filter((conflict) => conflict.dropped);
  drawFiles($("#dropping"), dropping, (conflict) => conflict.dropped, { dropping: true });
}
