// Sorting, filtering, copying and moving in a flame graph. The page reads the same without any of it.
"use strict";

// A browser is slow to lay out thousands of rows, so only this many are shown until the reader asks.
const FIRST_ROWS = 100;

const byId = (id) => document.getElementById(id);
const table = byId("table");
const headings = [...table.tHead.rows[0].cells];
const cases = [...document.querySelectorAll(".case")];
const rows = [...table.tBodies[0].rows].map((element) => {
  const name = element.cells[0].firstChild.textContent;
  return { element, name, text: `${name} ${element.querySelector(".suite")?.textContent ?? ""}`.toLowerCase() };
});
const casesWithRows = new Set(rows.map((row) => row.element.dataset.case));
let sortedRows = rows;
let rowLimit = FIRST_ROWS;

function button(label, onClick) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  element.addEventListener("click", () => onClick(element));
  return element;
}

// A click sorts a column up, a second down, and a third restores source order. Blank cells stay last.
function sort(heading) {
  const order = { ascending: "descending", descending: null }[heading.ariaSort];
  headings.forEach((other) => (other.ariaSort = null));
  heading.ariaSort = order === undefined ? "ascending" : order;
  const sign = { ascending: 1, descending: -1 }[heading.ariaSort] ?? 0;
  const column = heading.cellIndex;
  const names = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => [column ? Number(row.element.cells[column].dataset.key) : row.name, row]);
  const compare = ([a], [b]) => (column ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * names.compare(a, b));
  sortedRows = (sign ? keyed.sort(compare) : keyed).map(([, row]) => row);
  filter();
}

// Every word must occur in a benchmark's name or target. Only the cases of the shown rows are listed.
function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = byId("show").value;
  const isWanted = (row) => !wanted || row.element.dataset.is.split(" ").includes(wanted);
  const matches = sortedRows.filter((row) => isWanted(row) && words.every((word) => row.text.includes(word)));
  const shown = matches.slice(0, rowLimit).map((row) => row.element);
  table.tBodies[0].replaceChildren();
  for (const element of shown) table.tBodies[0].append(element);

  const isFiltered = Boolean(wanted) || words.length > 0;
  const shownCases = new Set(shown.map((element) => element.dataset.case));
  for (const it of cases) it.hidden = !shownCases.has(it.id) && (isFiltered || casesWithRows.has(it.id));
  const count = (list) => list.length.toLocaleString("en");
  byId("shown").value = isFiltered ? `${count(matches)} of ${count(rows)}` : "";
  for (const it of showAllButtons) {
    it.hidden = shown.length === matches.length;
    it.textContent = `Show all ${count(matches)} benchmarks`;
  }
}

// Adds a button after `place`. The button goes once it is pressed, so the focus moves to the first
// of the `targets` that it revealed.
function showAllButton(place, targets) {
  const visible = () => [...document.querySelectorAll(targets)];
  const element = button("", () => {
    const before = new Set(visible());
    rowLimit = Infinity;
    filter();
    (visible().find((it) => !before.has(it)) ?? visible().pop()).focus();
  });
  element.className = "show-all";
  place.after(element);
  return element;
}

function addCopyButton(block) {
  const copy = async (element) => {
    getSelection().selectAllChildren(block.firstChild);
    const copied = await navigator.clipboard?.writeText(block.firstChild.textContent).then(() => true, () => false);
    element.textContent = copied ? "Copied" : "Selected";
  };
  block.append(button("Copy", copy));
}

// Makes the elements of a fold, which the page holds as text until it is first opened.
function fill(details) {
  const deferred = details.querySelector(":scope > noscript");
  if (!deferred) return;
  const content = document.createRange().createContextualFragment(deferred.textContent);
  content.querySelectorAll(".command").forEach(addCopyButton);
  deferred.replaceWith(content);
}

// A link must be able to reach what is filtered out or folded away.
function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target?.matches("details")) return;
  target.hidden = false;
  target.open = true;
  fill(target);
}

// A flame graph is one stop for the Tab key. The arrow keys move in it, and Enter or a click zooms.
function addFlameControls(flames) {
  const bars = [...flames.children];
  const rowOf = (bar) => Number(bar.style.getPropertyValue("--row"));
  const help = "Click a bar or press Enter to zoom in, and Escape to zoom out. The arrow keys move between bars.";
  const readout = Object.assign(document.createElement("output"), { className: "readout", value: help });
  flames.parentElement.after(readout);
  bars.forEach((bar, index) => Object.assign(bar, { role: "button", tabIndex: index ? -1 : 0 }));

  const describe = ({ target }) => target.title && (readout.value = target.title.replace("\n", ": "));
  const zoom = (bar) => {
    flames.style.width = `${1e4 / Math.max(parseFloat(bar.style.width), 0.1)}%`;
    flames.parentElement.classList.toggle("zoomed", bar !== bars[0]);
    flames.parentElement.scrollLeft = bar.offsetLeft;
  };
  flames.addEventListener("mouseover", describe);
  flames.addEventListener("mouseleave", () => (readout.value = help));
  flames.addEventListener("click", ({ target }) => zoom(target === flames ? bars[0] : target));
  flames.addEventListener("focusin", (event) => {
    for (const bar of bars) bar.tabIndex = bar === event.target ? 0 : -1;
    describe(event);
  });
  flames.addEventListener("keydown", (event) => {
    // Each bar is followed by those of the functions that it calls.
    const index = bars.indexOf(event.target);
    const [before, after] = [bars.slice(0, index).reverse(), bars.slice(index + 1)];
    const inRow = (step) => (bar) => rowOf(bar) === rowOf(event.target) + step;
    const action = {
      ArrowUp: () => before.find(inRow(-1))?.focus(),
      ArrowDown: () => after.slice(0, 1).find(inRow(1))?.focus(),
      ArrowLeft: () => before.find(inRow(0))?.focus(),
      ArrowRight: () => after.find(inRow(0))?.focus(),
      Enter: () => zoom(event.target),
      " ": () => zoom(event.target),
      Escape: () => zoom(bars[0]),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

const showAllButtons = [
  showAllButton(table.parentElement, "#table td:first-child > :first-child"),
  showAllButton(byId("cases").lastElementChild, ".case:not([hidden]) > summary"),
];
headings.forEach((heading) => heading.replaceChildren(button(heading.textContent, () => sort(heading))));
byId("controls").hidden = false;
byId("controls").addEventListener("input", filter);
document.querySelectorAll(".command").forEach(addCopyButton);
document.querySelectorAll(".flames").forEach(addFlameControls);
document.querySelectorAll("details[open]").forEach(fill);
filter();
reveal(location.hash);

document.addEventListener("toggle", ({ target }) => target.open && fill(target), true);
document.addEventListener("click", ({ target }) => reveal(target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  byId("filter").focus();
});
