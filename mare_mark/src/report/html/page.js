// Sorting, filtering and copying. The page reads the same without any of it.
"use strict";

const byId = (id) => document.getElementById(id);
const table = byId("table");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const nameOf = (row) => row.cells[0].firstChild.textContent;

// A click sorts a column up, a second down, and a third restores source order. Blank cells stay last.
function sort(heading) {
  const order = { ascending: "descending", descending: null }[heading.ariaSort];
  headings.forEach((other) => (other.ariaSort = null));
  heading.ariaSort = order === undefined ? "ascending" : order;
  const sign = { ascending: 1, descending: -1 }[heading.ariaSort] ?? 0;
  const column = heading.cellIndex;
  const names = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => [column ? Number(row.cells[column].dataset.key) : nameOf(row), row]);
  const compare = ([a], [b]) => (column ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * names.compare(a, b));
  const sorted = document.createDocumentFragment();
  for (const [, row] of sign ? keyed.sort(compare) : keyed) sorted.append(row);
  table.tBodies[0].append(sorted);
}

const searchable = rows.map((row) => `${nameOf(row)} ${row.querySelector(".suite")?.textContent ?? ""}`.toLowerCase());

// Every word must occur in a benchmark's name or target. Cases with no row left are hidden too.
function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = byId("show").value;
  rows.forEach((row, at) => {
    const isWanted = !wanted || row.dataset.is.split(" ").includes(wanted);
    row.hidden = !(isWanted && words.every((word) => searchable[at].includes(word)));
  });
  const shown = rows.filter((row) => !row.hidden);
  const isFiltered = Boolean(wanted) || words.length > 0;
  const cases = new Set(shown.map((row) => row.dataset.case));
  document.querySelectorAll(".case").forEach((section) => (section.hidden = isFiltered && !cases.has(section.id)));
  byId("shown").value = isFiltered ? `${shown.length} of ${rows.length}` : "";
}

function show(wanted) {
  byId("filter").value = "";
  byId("show").value = wanted;
  filter();
}

function button(label, onClick) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  element.addEventListener("click", () => onClick(element));
  return element;
}

headings.forEach((heading) => heading.replaceChildren(button(heading.textContent, () => sort(heading))));
byId("controls").hidden = false;
byId("controls").addEventListener("input", filter);

for (const block of document.querySelectorAll(".command")) {
  const copy = async (element) => {
    getSelection().selectAllChildren(block.firstChild);
    const copied = await navigator.clipboard?.writeText(block.firstChild.textContent).then(() => true, () => false);
    element.textContent = copied ? "Copied" : "Selected";
  };
  block.append(button("Copy", copy));
}

// A link must be able to reach what is filtered out or folded away.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const target = link && byId(link.hash.slice(1));
  if (!target) return;
  if (link.dataset.show) show(link.matches(".none") ? "" : link.dataset.show);
  if (target.hidden) show("");
  if (target.matches("details")) target.open = true;
});
