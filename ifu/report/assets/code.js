// Views of code. A patch is a list of [sign, ...pieces], and the pieces at odd places changed.

const PLATFORMS = { h: "hip", c: "cuda" };
const SIGNS = { "+": "added", "-": "removed", "@": "gap", " ": "" };

function codeLine(pieces, kind, platform) {
  const text = pieces.map((piece, n) => (n % 2 ? el("mark", piece) : piece));
  const line = el(`div.line.${kind}.${PLATFORMS[platform] ?? ""}`, text);
  const indent = line.textContent.search(/[^ ]/);
  if (indent >= 0 && kind !== "gap") line.style.setProperty("--indent", (line.indent = indent));
  return line;
}

// Columns are narrow, so the indentation that all lines share is moved out of sight.
function outdented(view) {
  const least = $$(".line", view).reduce((n, line) => Math.min(n, line.indent ?? n), 40);
  view.style.setProperty("--shared", least);
  return view;
}

// The merged lines "before" or "after" a conflict. They are no one side's, so they span all.
function around(conflict, where) {
  const lines = conflict[where].map((line, n) => {
    return codeLine([line], "context", conflict.platforms[where][n]);
  });
  return el("div.cell.wide", lines);
}

function patchLines(patch, basePlatforms = "", sidePlatforms = "") {
  let base = 0;
  let side = 0;
  return patch.map(([sign, ...pieces]) => {
    const platform = sign === "-" ? basePlatforms[base] : sidePlatforms[side];
    base += sign !== "+";
    side += sign !== "-";
    return codeLine(pieces, SIGNS[sign], platform);
  });
}

function patchView(conflict) {
  const { platforms, patches } = conflict;
  const sides = ["fork", "upstream"];
  const heads = sides.map((side) => el(`div.head.${side}`, `base → ${side}`));
  const panes = sides.map((side, n) => {
    return el("div.cell", patchLines(patches[n], platforms.base, platforms[side]));
  });
  const rows = [around(conflict, "before"), ...panes, around(conflict, "after")];
  return outdented(el("div.code.two.signed", heads, rows));
}

// What one side does with each line of the base, and which lines it puts before it.
function alongBase(patch, side, platforms) {
  const steps = [{ lines: [] }];
  let number = 0;
  for (const [sign, ...pieces] of patch) {
    const step = steps.at(-1);
    const line = sign !== "-" && codeLine(pieces, sign === "+" ? side : "", platforms[number++]);
    if (sign === "+") {
      step.lines.push(line);
    } else {
      set(step, { kept: line, pieces });
      steps.push({ lines: [] });
    }
  }
  return steps;
}

// Lines that both sides kept are level with each other; between them, each column flows freely.
function threeWayView(conflict) {
  const { platforms } = conflict;
  const fork = alongBase(conflict.patches[0], "fork", platforms.fork);
  const upstream = alongBase(conflict.patches[1], "upstream", platforms.upstream);
  const heads = ["fork", "base", "upstream"].map((side) => el(`div.head.${side}`, side));
  const view = el("div.code.three", heads, around(conflict, "before"));
  const addRow = (columns) => {
    if (columns.some((lines) => lines.length)) view.append(...columns.map((c) => el("div.cell", c)));
    return [[], [], []];
  };

  let columns = [[], [], []];
  fork.forEach((left, n) => {
    const right = upstream[n];
    columns[0].push(...left.lines);
    columns[2].push(...right.lines);
    if (!left.pieces) return;
    const isLevel = left.kept && right.kept;
    if (isLevel) columns = addRow(columns);
    const pieces = left.kept ? right.pieces : right.kept ? left.pieces : [left.pieces.join("")];
    if (left.kept) columns[0].push(left.kept);
    columns[1].push(codeLine(pieces, isLevel ? "" : "removed", platforms.base[n]));
    if (right.kept) columns[2].push(right.kept);
  });
  addRow(columns);
  view.append(around(conflict, "after"));
  return outdented(view);
}

function resultView(conflict, candidate) {
  const lines = candidate.lines.map((line, n) => codeLine([line], candidate.origins[n] ?? ""));
  if (!lines.length) lines.push(codeLine(["no lines"], "gap"));
  const [before, after] = [around(conflict, "before"), around(conflict, "after")];
  return el(
    "div.code",
    conflict.hasMarkers && el("div.cell", before, lines, after),
    candidate.effects.length && el("div.cell.signed", patchLines(candidate.effects)),
  );
}

function colourPatch(pre) {
  const kind = (line) => (/^(diff|index|remerge|---|\+\+\+) /.test(line) ? "gap" : SIGNS[line[0]]);
  const lines = pre.textContent.split("\n").map((line) => codeLine([line], kind(line) ?? ""));
  pre.replaceWith(el("div.code", el("div.cell", lines)));
}
