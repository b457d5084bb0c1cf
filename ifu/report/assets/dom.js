// Elements are built from text nodes only, so nothing in the report can become markup.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

// el("p.muted", "text", child). Children that are empty or false are left out.
function el(name, ...children) {
  const [tag, ...classes] = name.split(".").filter(Boolean);
  const element = document.createElement(tag);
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
    button.ariaPressed = chosen.has(state);
    button.onclick = () => {
      if (!chosen.delete(state)) chosen.add(state);
      button.ariaPressed = chosen.has(state);
      changed();
    };
    return button;
  });
  container.replaceChildren(...buttons);
}

const searchWords = () => $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
const hasAll = (text, words) => words.every((word) => text.includes(word));
