// Written by profdata. The pages can be read without this script; it adds keys, sorting and folding.
"use strict";

const byId = (id) => document.getElementById(id);
const announce = (text) => { byId("status").textContent = text; };
// What each key does on this page.
const keys = {};

// Light and dark

// A browser may deny storage to a local file. The choice then lasts for one page.
function withStorage(use) {
  try { return use(localStorage); } catch { return null; }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  withStorage((storage) => storage.setItem("profdata-theme", theme));
}

// The list of files

// Only this many rows are laid out at a time, which keeps a list of ten thousand quick.
const ROWS_AT_ONCE = 300;
const MISSING_COLUMN = 2;

function readTree(rows) {
  const top = { children: [], path: "" };
  const above = [top];
  for (const row of rows) {
    const depth = Number(row.dataset.depth);
    const label = row.firstElementChild.firstElementChild;
    const folder = above[depth].path;
    const node = { row, label, folder, path: folder + label.textContent };
    if (label.tagName === "BUTTON") {
      // A long list starts with its folders closed, apart from a lone one at the top.
      Object.assign(node, { children: [], isOpen: rows.length <= ROWS_AT_ONCE });
      above[depth + 1] = node;
    }
    above[depth].children.push(node);
  }
  if (top.children.length === 1) top.children[0].isOpen = true;
  return top;
}

function setUpIndex(table) {
  const body = table.tBodies[0];
  const tree = readTree([...body.rows]);
  const [filter, incomplete, flat, more] = ["filter", "incomplete", "flat", "more"].map(byId);
  const headings = [...table.tHead.rows[0].cells];
  let column = 0;
  let direction = 1;
  let listed = [];

  // A cell with nothing to cover has no value, and comes last in both directions.
  const valuesOf = (node) =>
    (node.values ??= [...node.row.cells].map((cell) => Number(cell.dataset.value)));
  const isComplete = (node) =>
    valuesOf(node).every((value, index) => index === MISSING_COLUMN || !(value < 1));

  function compare(a, b) {
    const byPath = a.path < b.path ? -1 : 1;
    if (column === 0) return Boolean(b.children) - Boolean(a.children) || direction * byPath;
    const [x, y] = [valuesOf(a)[column], valuesOf(b)[column]];
    return Number.isNaN(x) - Number.isNaN(y) || direction * (x - y) || byPath;
  }

  function visibleBelow(folder, words) {
    return folder.children.sort(compare).flatMap((node) => {
      if (!node.children) {
        const path = node.path.toLowerCase();
        const isWanted = words.every((word) => path.includes(word));
        return isWanted && !(incomplete.checked && isComplete(node)) ? [node] : [];
      }
      const below = visibleBelow(node, words);
      if (flat.checked || !below.length) return below;
      node.isShownOpen = words.length ? !node.isClosedInSearch : node.isOpen;
      return node.isShownOpen ? [node, ...below] : [node];
    });
  }

  function show(count) {
    const focused = document.activeElement;
    body.replaceChildren(...listed.slice(0, count).map(prepared));
    focused.focus({ preventScroll: true });
    more.hidden = count >= listed.length;
    more.textContent = `Show more (${(listed.length - count).toLocaleString("en")} left)`;
    byId("nothing").hidden = listed.length > 0;
  }

  function prepared(node) {
    node.row.hidden = false;
    if (node.children) {
      node.label.ariaExpanded = node.isShownOpen;
      node.label.onclick = () => {
        node.isOpen = !node.isShownOpen;
        node.isClosedInSearch = node.isShownOpen && filter.value.trim() !== "";
        update(body.rows.length);
      };
    } else {
      node.label.dataset.folder = node.folder;
    }
    return node.row;
  }

  function update(count = 0) {
    listed = visibleBelow(tree, filter.value.toLowerCase().split(" ").filter(Boolean));
    if (flat.checked) listed.sort(compare);
    table.classList.toggle("flat", flat.checked);
    show(Math.max(count, ROWS_AT_ONCE));
    announce(`${listed.length} rows`);
  }

  function step(by) {
    const current = document.activeElement.closest("tbody tr");
    body.rows[current ? current.sectionRowIndex + by : 0]?.querySelector("a, button").focus();
  }

  headings.forEach((heading, index) => {
    heading.onclick = () => {
      // The first click puts the worst on top.
      direction = index === column ? -direction : index === MISSING_COLUMN ? -1 : 1;
      headings[column].ariaSort = null;
      heading.ariaSort = direction > 0 ? "ascending" : "descending";
      column = index;
      update();
    };
  });
  for (const control of [filter, incomplete, flat]) control.oninput = () => update();
  filter.onkeydown = (event) => {
    if (event.key === "Enter") body.querySelector("a")?.click();
    if (event.key === "ArrowDown") step(1);
  };
  more.onclick = () => show(body.rows.length + ROWS_AT_ONCE);
  new IntersectionObserver(([end]) => end.isIntersecting && more.onclick()).observe(more);
  Object.assign(keys, { "/": () => filter.focus(), j: () => step(1), k: () => step(-1) });
  // A browser fills the controls in again when the reader comes back from a file.
  addEventListener("pageshow", () => update(body.rows.length));
  update();
}

// A source file

// Each miss is a stretch of lines that never ran, or one line that partly ran.
function findMisses(rows) {
  const misses = [];
  let stretch = null;
  rows.forEach(({ classList }, index) => {
    if (classList.contains("miss")) {
      if (!stretch) misses.push((stretch = { first: index, state: "miss" }));
      stretch.last = index;
    } else if (classList.contains("part")) {
      misses.push({ first: index, last: index, state: "part" });
      stretch = null;
    } else if (classList.contains("hit")) {
      stretch = null;
    }
  });
  return misses;
}

function drawMap(rows, misses) {
  const map = Object.assign(document.createElement("div"), { className: "map", ariaHidden: true });
  // Marks that would cover each other are drawn once.
  const drawn = new Set();
  for (const { first, last, state } of misses) {
    const [top, bottom] = [first, last + 1].map((row) => ((100 * row) / rows.length).toFixed(1));
    if (drawn.has(state + top + bottom)) continue;
    drawn.add(state + top + bottom);
    const mark = Object.assign(document.createElement("a"), { className: state, tabIndex: -1 });
    mark.href = `#${rows[first].id}`;
    Object.assign(mark.style, { top: `${top}%`, height: `${bottom - top}%` });
    map.append(mark);
  }
  document.body.append(map);
}

// The page holds each distinct set of tests once, with a bit for each name.
let tests = null;

function listTests(row) {
  const who = row.querySelector(".who");
  if (!who || row.querySelector(".tests")) return;
  tests ??= JSON.parse(byId("tests").textContent);
  const bits = atob(tests.sets[who.dataset.set]);
  const list = Object.assign(document.createElement("ul"), { className: "tests" });
  tests.names.forEach((textContent, index) => {
    if ((bits.charCodeAt(index >> 3) >> (index & 7)) & 1) {
      list.append(Object.assign(document.createElement("li"), { textContent }));
    }
  });
  row.append(list);
}

function toggleDetails(row) {
  listTests(row);
  const isOpen = row.classList.toggle("open");
  for (const button of row.querySelectorAll("button")) button.ariaExpanded = isOpen;
}

// `int a::b::Box<T>::get(int) const` becomes `Box::get`, since the list of functions is narrow.
function shortName(name) {
  const operators = [];
  let text = name.replace(/\boperator ?(\(\)|[^\w\s(]+| [^(]+)/g, (found) => {
    return `#${operators.push(found) - 1}#`;
  });
  // Rust writes a method as `<a::Box as a::Trait>::get`.
  text = text.replace(/^<&?(mut )?([\w:]+)/, "$2<");
  const innermost = /<[^<>()]*>|\([^<>()]*\)( const| volatile| &&?)*/g;
  while (text !== (text = text.replace(innermost, "")));
  const steps = text.trim().split(" ").at(-1).split("::").filter(Boolean);
  const short = steps.slice(-2).join("::");
  return short.replace(/#(\d+)#/g, (found, at) => operators[at] ?? found) || name;
}

function shortenOutline() {
  for (const span of document.querySelectorAll(".outline span")) {
    const name = span.textContent;
    if (name.length > 28 && name.includes("::")) {
      span.parentElement.title = name;
      span.textContent = shortName(name);
    }
  }
}

function setUpSource() {
  shortenOutline();
  const rows = [...document.querySelectorAll(".chunk > .l")];
  const misses = findMisses(rows);
  const total = `${misses.length || "No"} ${misses.length === 1 ? "miss" : "misses"}`;

  // The reader's line: the one that has the focus or is linked to, else none.
  function currentIndex() {
    const row = document.activeElement.closest(".chunk > .l") ?? document.querySelector(".l:target");
    return rows.indexOf(row);
  }

  // Where the reader has scrolled away from that line, moves start from what is on screen.
  function startIndex() {
    const index = currentIndex();
    const box = rows[index]?.getBoundingClientRect();
    if (box && box.bottom > 0 && box.top < innerHeight) return index;
    const chunks = [...document.querySelectorAll(".chunk")];
    const isOnScreen = (element) => element.getBoundingClientRect().bottom > 60;
    const visible = chunks.find(isOnScreen)?.querySelectorAll(":scope > .l") ?? [];
    return Math.max(rows.indexOf([...visible].find(isOnScreen)), 0) - 0.5;
  }

  function goTo(row, block) {
    if (!row) return;
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block });
  }

  function goToMiss(by) {
    if (!misses.length) return;
    const start = startIndex();
    const found = by > 0
      ? misses.findIndex(({ first }) => first > start)
      : misses.findLastIndex(({ first }) => first < start);
    const number = found >= 0 ? found : by > 0 ? 0 : misses.length - 1;
    const row = rows[misses[number].first];
    location.replace(`#${row.id}`);
    goTo(row, "center");
    byId("position").textContent = `${number + 1} of ${total}`;
    announce(`Line ${row.firstElementChild.textContent}, miss ${number + 1} of ${misses.length}`);
  }

  byId("position").textContent = total;
  for (const [id, key, by] of [["next", "n", 1], ["previous", "p", -1]]) {
    byId(id).disabled = !misses.length;
    keys[key] = byId(id).onclick = () => goToMiss(by);
  }
  for (const [id, key] of [["all-branches", "b"], ["region-counts", "r"]]) {
    const box = byId(id);
    if (!box) continue;
    box.checked = document.body.classList.contains(id);
    box.onchange = () => document.body.classList.toggle(id, box.checked);
    keys[key] = () => box.click();
  }
  keys.j = () => goTo(rows[Math.floor(startIndex() + 1)], "nearest");
  keys.k = () => goTo(rows[Math.ceil(startIndex() - 1)], "nearest");
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".l > button")) toggleDetails(target.parentElement);
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches(".l")) toggleDetails(target);
  });
  if (matchMedia("(max-width: 1000px)").matches) {
    for (const outline of document.querySelectorAll(".outline")) outline.open = false;
  }
  if (rows.length > 60) drawMap(rows, misses);
}

// This runs before the body is drawn, so that a dark page never flashes white.
document.documentElement.classList.add("has-script");
const storedTheme = withStorage((storage) => storage.getItem("profdata-theme"));
if (storedTheme) document.documentElement.dataset.theme = storedTheme;

document.addEventListener("DOMContentLoaded", () => {
  keys.t = byId("theme").onclick = switchTheme;
  keys["?"] = byId("help").onclick = () => byId("keys").showModal();
  keys.u = () => byId("up")?.click();
  if (byId("files")) setUpIndex(byId("files"));
  else setUpSource();
  document.addEventListener("keydown", (event) => {
    const isBusy = event.target.type === "search" || byId("keys").open;
    if (isBusy || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
});
