"use strict";
const text = document.getElementById("text");
const filter = document.getElementById("filter");
const nothing = document.getElementById("nothing");
const states = [...filter.querySelectorAll("[name=state]")];
const rows = [...document.querySelectorAll("tbody tr")].map((element) => ({ element, states: element.dataset.states.split(" ") }));

// A word is looked for in what a row shows without a click, since history would match too much.
// One that is long enough not to match by chance may also be part of a current digest.
function has(row, word) {
  const all = (selector, read) => [...row.element.querySelectorAll(selector)].map(read).join(" ").toLowerCase();
  row.text ??= all("th, p", (e) => e.textContent);
  return row.text.includes(word) || (word.length >= 7 && (row.digests ??= all("[data-digest]", (e) => e.dataset.digest)).includes(word));
}

function apply() {
  const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const state = states.find((s) => s.checked).value;
  let shown = 0;
  for (const row of rows) {
    const matches = (!state || row.states.includes(state)) && words.every((word) => has(row, word));
    row.element.hidden = !matches;
    shown += matches;
  }
  document.getElementById("count").textContent = shown < rows.length ? `Showing ${shown} of ${rows.length}` : "";
  nothing.hidden = shown > 0 || rows.length === 0;
}

// The filter is kept in the address, so that it survives a reload and can be passed on.
function load() {
  const saved = new URLSearchParams(location.hash.slice(1));
  text.value = saved.get("text") ?? "";
  (states.find((s) => s.value === saved.get("state")) ?? states[0]).checked = true;
  apply();
}

function save() {
  apply();
  history.replaceState(null, "", "#" + new URLSearchParams({ text: text.value, state: states.find((s) => s.checked).value }));
}

filter.addEventListener("input", save);
addEventListener("hashchange", load);
nothing.querySelector("button").addEventListener("click", () => {
  text.value = "";
  states[0].checked = true;
  text.focus();
  save();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== text && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    text.focus();
    text.select();
  }
});
filter.hidden = false;
load();
