// What the page shows follows its address, and each entry of the history keeps its filters.
// The browser's own jump to a fragment would take the focus from the search box.

const tabs = $$("nav a");
const view = { search: "", states: [], folder: "", sort: "", file: "", dropping: false };
const NO_FILTERS = structuredClone(view);
let section = $("#overview");

function go(hash, filters = {}) {
  history.pushState({ ...view, ...filters }, "", hash);
  openAddress();
}

function narrow(filters) {
  set(view, filters);
  history.replaceState(view, "");
  filter();
}

function openAddress() {
  // A pasted link has no filters of its own yet.
  set(view, history.state ?? {});
  const id = location.hash.match(/^#conflict-(.+)$/)?.[1];
  const tab = tabs.find((each) => each.hash === (id ? "#conflicts" : location.hash)) ?? tabs[0];
  section = $(tab.hash);
  for (const each of $$("main > section")) each.hidden = each !== section;
  for (const each of tabs) each.ariaCurrent = each === tab ? "page" : null;
  const named = conflicts.find((conflict) => conflict.id === id);
  let notice = "";
  if (named && !isListed(named)) {
    set(view, NO_FILTERS);
    notice = `The filters hid conflict ${id}, so they were cleared.`;
  }
  history.replaceState(view, "");
  if (named) choose(named);
  filter(!id || Boolean(named));
  if (id && !named) notice = `This report has no conflict ${id}. Its id changes with its text.`;
  set($("#notice"), { textContent: notice, hidden: !notice });
  focusScroller();
}

function focusScroller() {
  if (document.activeElement !== $("#search")) scroller().focus({ preventScroll: true });
}

// What the arrow keys and the space bar should move.
const scroller = () => $(section.id === "conflicts" ? "#detail" : "main");
