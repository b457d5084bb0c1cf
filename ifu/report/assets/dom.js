// Elements are built from text nodes only, so nothing in the report can become markup.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

// el("p.muted#id", "text", child). Children that are empty or false are left out.
function el(name, ...children) {
  const [dotted, id] = name.split("#");
  const [tag, ...classes] = dotted.split(".").filter(Boolean);
  const element = document.createElement(tag);
  if (id) element.id = id;
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const set = Object.assign;

function link(text, url) {
  return url ? set(el("a.mono", text), { href: url }) : el("span.mono", text);
}

// ifu's messages put names in backticks.
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, n) => (n % 2 ? el("code", part) : part)) : [text];
}

function tally(items, key) {
  const counts = new Map();
  for (const item of items) counts.set(key(item), (counts.get(key(item)) ?? 0) + 1);
  return counts;
}

// Toggles that narrow a list to the states in `chosen`. With none chosen, all are shown.
function drawFilters(container, counts, chosen, changed) {
  const buttons = [...counts].map(([state, count]) => {
    const button = el(`button.chip.${state}`, el("i.dot"), state, el("b", `${count}`));
    const others = chosen.filter((each) => each !== state);
    const ariaPressed = chosen.includes(state);
    return set(button, { ariaPressed, onclick: () => changed(ariaPressed ? others : [...others, state]) });
  });
  container.replaceChildren(...buttons);
}

const searchWords = () => view.search.toLowerCase().split(/\s+/).filter(Boolean);
const hasAll = (text, words) => words.every((word) => text.includes(word));
