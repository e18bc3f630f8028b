// Users' words reach the page only through textContent and append, never as markup.
const PAGE_SIZE = 20;
const HUES = 5;
const CELL = 24;
const SMALLEST_FONT = 12;
const SIDES = ["source", "target"];
const GOLD_LABELS = { right: "right", wrong: "wrong", missed: "missed", possible: "possible" };
const SYSTEM_LABELS = { right: "both", wrong: "first only", missed: "second only" };
const EDIT_LABELS = { right: "kept", wrong: "removed", missed: "added", possible: "possible" };

const byId = (id) => document.getElementById(id);
const about = JSON.parse(byId("about").textContent);
const pairs = JSON.parse(byId("data").textContent);
const hasGold = about.comparison === "gold";

// ---- Links. A set of them is a Map from "i-j" to whether the link is sure.

const ends = (key) => key.split("-").map(Number);
const ownLinks = (pair) => new Map(pair.links.map(([i, j]) => [`${i}-${j}`, true]));

function parseLinks(line) {
  const links = line.split(" ").filter(Boolean);
  return new Map(links.map((link) => [link.replace("?", "-"), link.includes("-")]));
}

function writeLinks(links) {
  const rows = [...links].map(([key, sure]) => [...ends(key), sure]);
  rows.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return rows.map(([i, j, sure]) => `${i}${sure ? "-" : "?"}${j}`).join(" ");
}

const givenGold = (pair) => (hasGold ? pair.reference : undefined);
const goldOf = (pair) => checked[pair.line] ?? givenGold(pair) ?? writeLinks(ownLinks(pair));
const referenceOf = (pair) => checked[pair.line] ?? pair.reference;

function labelsOf(pair) {
  if (givenGold(pair) !== undefined) return GOLD_LABELS;
  return pair.line in checked ? EDIT_LABELS : SYSTEM_LABELS;
}

/** The pair's links and those of its reference, in order, each with a verdict if there is one. */
function marksOf(pair) {
  const line = referenceOf(pair);
  const reference = parseLinks(line ?? "");
  const marks = new Map();
  for (const [key, sure] of reference) marks.set(key, { verdict: sure ? "missed" : "possible" });
  for (const [i, j, probability, reason] of pair.links) {
    const key = `${i}-${j}`;
    const verdict = line === undefined ? "" : reference.has(key) ? "right" : "wrong";
    marks.set(key, { verdict, probability, reason });
  }
  return [...marks]
    .map(([key, mark]) => ({ ...mark, at: ends(key), sure: reference.get(key) }))
    .sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1]);
}

const tallies = new Map();

function tallyOf(pair) {
  if (!tallies.has(pair)) {
    const tally = { right: 0, wrong: 0, missed: 0, possible: 0, sure: 0 };
    for (const { verdict, sure } of referenceOf(pair) === undefined ? [] : marksOf(pair)) {
      tally[verdict] += 1;
      tally.sure += verdict === "right" && sure;
    }
    tallies.set(pair, tally);
  }
  return tallies.get(pair);
}

// ---- Corrections: for each checked line, its links. The browser keeps them between visits.

const storageKey = `smt-suite-${about.id}`;
let checked = {};
let unsaved = false;
try {
  checked = JSON.parse(localStorage.getItem(storageKey)) ?? {};
} catch {
  // Storage may be forbidden. Leaving the page with unsaved work still asks first.
}

function setChecked(pair, links) {
  if (links === undefined) delete checked[pair.line];
  else checked[pair.line] = links;
  tallies.delete(pair);
  unsaved = true;
  try {
    localStorage.setItem(storageKey, JSON.stringify(checked));
  } catch {
    // As above.
  }
  showTotals();
}

function toggleLink(pair, [i, j], onlyPossible) {
  const links = parseLinks(goldOf(pair));
  const key = `${i}-${j}`;
  if (links.get(key) === !onlyPossible) links.delete(key);
  else links.set(key, !onlyPossible);
  setChecked(pair, writeLinks(links));
}

/** One line for each line of the text, so a pair that is left out keeps an empty one. */
function goldFile(extent) {
  const lines = [];
  for (const [line, links] of Object.entries(about.otherGold)) lines[line - 1] = links;
  const isLabelled = (pair) => pair.line in checked || givenGold(pair) !== undefined;
  const last = pairs.findLast(isLabelled)?.line ?? 0;
  for (const pair of pairs) {
    if (extent === "all" || isLabelled(pair) || (extent === "first" && pair.line < last)) {
      lines[pair.line - 1] = goldOf(pair);
    }
  }
  return Array.from(lines, (links) => `${links ?? ""}\n`).join("");
}

function save() {
  const file = new Blob([goldFile(byId("extent").value)], { type: "application/octet-stream" });
  Object.assign(make("a"), { href: URL.createObjectURL(file), download: "gold.links" }).click();
  unsaved = false;
}

// ---- Searching and sorting

const SAME_LETTER = { "ٱ": "ا", "ى": "ي", "ی": "ي", "ة": "ه", "ک": "ك" };

/** Drops case, accents, vowel marks, hamza and tatweel, and makes digits ASCII. */
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\p{M}\p{Cf}\u0640]/gu, "")
    .replace(/[ٱىیةک]/g, (letter) => SAME_LETTER[letter])
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .toLowerCase();
}

const ORDERS = {
  line: (pair) => pair.line,
  lowest: (pair) => pair.score,
  highest: (pair) => -pair.score,
  differences: (pair) => -tallyOf(pair).wrong - tallyOf(pair).missed,
};
let terms = [];
let listed = pairs;
let page = 0;

function select() {
  const query = fold(byId("search").value).trim();
  const line = /^#(\d+)$/.exec(query)?.[1];
  terms = line ? [] : query.split(/\s+/).filter(Boolean);
  const text = (pair) => (pair.text ??= fold(pair.sides.flatMap((side) => side.tokens).join(" ")));
  const matches = (pair) => terms.every((term) => text(pair).includes(term));
  const key = ORDERS[byId("order").value];
  listed = pairs.filter(line ? (pair) => pair.line >= line : matches);
  if (!line) listed.sort((a, b) => key(a) - key(b));
  turnTo(0);
}

// ---- Drawing

function make(tag, className = "", ...children) {
  const element = ["svg", "g", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (className) element.setAttribute("class", className);
  element.append(...children);
  return element;
}

function makeWire(verdict) {
  return make("g", `wire ${verdict}`, make("path"), make("path", "reach"));
}

function setPath(wire, path) {
  for (const part of wire.children) part.setAttribute("d", path);
}

/** Between opposite directions all curves would meet in one knot, so each link has its own level. */
function track(a, b, level, end) {
  const turn = Math.sign(b - a) * Math.min(10, Math.abs(b - a) / 2);
  return `V${level - 10}q0 10 ${turn} 10H${b - turn}q${turn} 0 ${turn} 10V${end}`;
}

const layout = () => document.querySelector("#layout :checked").value;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** One stop for Tab in a group, which the arrow keys move. `reversed` exchanges left and right. */
function rove(items, reversed) {
  items.forEach((item, n) => {
    item.tabIndex = n ? -1 : 0;
    item.addEventListener("focus", () => items.forEach((it) => (it.tabIndex = it === item ? 0 : -1)));
    item.addEventListener("keydown", (event) => {
      const step = reversed ? -1 : 1;
      const to = { ArrowRight: n + step, ArrowLeft: n - step, ArrowDown: n + 1, ArrowUp: n - 1 };
      const next = { ...to, Home: 0, End: items.length - 1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      items[next]?.focus();
    });
  });
}

class Card {
  constructor(pair) {
    this.pair = pair;
    this.layout = layout();
    this.reversed = pair.sides.map((side) => Boolean(side.rtl) && byId("natural").checked);
    this.words = [0, 1].map((side) => this.makeWords(side));
    const [source, target] = this.words.map((words, side) => {
      const row = make("div", `words ${SIDES[side]}`, ...words);
      row.dir = this.reversed[side] ? "rtl" : "ltr";
      return row;
    });
    this.field = this.layout === "matrix" ? this.makeGrid() : make("svg", "wires");
    this.figure = make("div", `figure ${this.layout}`, source, this.field, target);
    this.opposed = this.layout === "lines" && this.reversed[0] !== this.reversed[1];
    if (this.opposed) this.field.style.height = `${Math.min(40 + 6 * pair.links.length, 320)}px`;
    this.details = make("p", "details");
    this.details.ariaLive = "polite";
    this.element = make("article", "", this.makeHead(), make("div", "scroll", this.figure), this.details);
    this.element.addEventListener("keydown", (event) => event.key === "Escape" && this.choose());
    this.update();
  }

  makeHead() {
    const { pair } = this;
    const level = make("span");
    level.style.width = `${100 * pair.score}%`;
    this.counts = make("span", "counts");
    this.undo = make("button", "", "Undo changes");
    this.box = Object.assign(make("input"), { type: "checkbox" });
    const check = (links) => {
      setChecked(pair, links);
      this.update();
      this.drawWires();
      this.box.focus();
    };
    this.undo.onclick = () => check(undefined);
    this.box.onchange = () => check(this.box.checked ? goldOf(pair) : undefined);
    return make(
      "div",
      "head",
      make("h2", "", `Pair ${pair.line}`),
      make("span", `meter ${pair.score < 0.5 ? "low" : ""}`, level),
      make("span", "", `score ${pair.score.toFixed(2)}`),
      this.counts,
      make("span", "end", this.undo, make("label", "", this.box, " Checked")),
    );
  }

  makeWords(side) {
    const { tokens, names = {}, compounds = [], rtl } = this.pair.sides[side];
    const words = tokens.map((token, n) => {
      const word = make("button", "word", token);
      word.dir = rtl ? "rtl" : "ltr";
      word.classList.toggle("name", n in names);
      word.classList.toggle("found", terms.some((term) => fold(token).includes(term)));
      this.watch(word, () => this.pointAtWord(side, n));
      word.onclick = (event) => this.choose(side, n, event.shiftKey);
      return word;
    });
    const inside = new Set(compounds.flatMap((compound) => compound.slice(1)));
    for (const n of new Set(compounds.flat())) {
      words[n].classList.add("compound");
      words[n].classList.toggle("opens", !inside.has(n));
      words[n].classList.toggle("closes", !inside.has(n + 1));
    }
    rove(words, this.reversed[side]);
    return words;
  }

  /** One element whatever its size, with a cursor for the mouse and the arrow keys. */
  makeGrid() {
    const sizes = this.words.map((words) => words.length);
    const grid = make("div", "grid");
    Object.assign(grid, { role: "application", ariaLabel: "Matrix of links" });
    Object.assign(grid.style, { height: `${sizes[0] * CELL}px`, width: `${sizes[1] * CELL}px` });
    this.cursor = make("span", "cursor");
    if (!sizes[0] || !sizes[1]) return grid;
    grid.tabIndex = 0;
    let at = [0, 0];
    const moveTo = (...cell) => {
      at = cell.map((n, side) => Math.max(0, Math.min(n, sizes[side] - 1)));
      this.place(this.cursor, at);
      this.pointAtCell(at);
    };
    const follow = (event) => {
      const box = grid.getBoundingClientRect();
      const across = this.reversed[1] ? box.right - event.clientX : event.clientX - box.left;
      moveTo(Math.floor((event.clientY - box.top) / CELL), Math.floor(across / CELL));
    };
    this.watch(grid, () => moveTo(...at));
    grid.onpointermove = follow;
    grid.onclick = (event) => {
      follow(event);
      this.toggle(at, event.shiftKey);
    };
    grid.onkeydown = (event) => {
      const right = this.reversed[1] ? -1 : 1;
      const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -right], ArrowRight: [0, right] };
      if (event.key in steps) moveTo(at[0] + steps[event.key][0], at[1] + steps[event.key][1]);
      else if (event.key === "Enter" || event.key === " ") this.toggle(at, event.shiftKey);
      else return;
      event.preventDefault();
      this.cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
    };
    return grid;
  }

  place(element, [i, j]) {
    const column = this.reversed[1] ? this.words[1].length - 1 - j : j;
    Object.assign(element.style, { top: `${i * CELL}px`, left: `${column * CELL}px` });
  }

  /** Shows the links as they now are. Wires get their shape later, when the words have places. */
  update() {
    const { pair } = this;
    this.marks = marksOf(pair);
    for (const mark of this.marks) {
      const inMatrix = this.layout === "matrix";
      const shape = inMatrix ? make("span", `cell ${mark.verdict}`) : makeWire(mark.verdict);
      shape.dataset.link = mark.at.join("-");
      if (!mark.verdict) shape.style.setProperty("--wire", `var(--hue-${mark.at[1] % HUES})`);
      if (!mark.verdict) shape.style.strokeOpacity = 0.25 + 0.75 * (mark.probability ?? 1);
      if (inMatrix) this.place(shape, mark.at);
      else this.watch(shape, () => this.pointAtCell(mark.at));
      Object.assign(shape, { role: "img", ariaLabel: this.describe(mark).textContent });
      mark.shape = shape;
    }
    const shapes = this.marks.map((mark) => mark.shape);
    this.field.replaceChildren(...shapes, ...(this.cursor ? [this.cursor] : []));
    if (this.layout !== "matrix") rove(shapes, this.reversed[0]);
    this.words.forEach((words, side) => {
      const linked = new Set(this.marks.map((mark) => mark.at[side]));
      words.forEach((word, n) => word.classList.toggle("free", !linked.has(n)));
    });
    const tally = tallyOf(pair);
    const judged = Object.entries(labelsOf(pair)).filter(([verdict]) => tally[verdict]);
    this.counts.textContent = judged.map(([verdict, label]) => `${tally[verdict]} ${label}`).join(" · ");
    const changed = goldOf(pair) !== (givenGold(pair) ?? writeLinks(ownLinks(pair)));
    this.undo.hidden = !changed;
    // Unticking would throw the changes away, which only the button should do.
    Object.assign(this.box, { checked: pair.line in checked, disabled: changed });
  }

  /** The size of type at which the sentences fit, if it is still legible. */
  fittingFont() {
    const room = this.figure.parentElement.clientWidth - 24;
    return Math.max(SMALLEST_FONT, Math.min(16, Math.floor((32 * room) / this.figure.offsetWidth) / 2));
  }

  measure() {
    const field = this.field.getBoundingClientRect();
    const centre = (box) =>
      this.layout === "lines" ? box.left + box.width / 2 - field.left : box.top + box.height / 2 - field.top;
    this.centres = this.words.map((words) => words.map((word) => centre(word.getBoundingClientRect())));
    this.depth = this.layout === "lines" ? field.height : field.width;
  }

  drawWires() {
    if (this.layout === "matrix") return;
    const point = (along, depth) => (this.layout === "lines" ? `${along} ${depth}` : `${depth} ${along}`);
    const { depth } = this;
    // The two sides' uprights alternate, so that none hides another.
    const onRail = (x, side) => (this.opposed ? 12 * Math.round((x - 6 * side) / 12) + 6 * side : x);
    this.marks.forEach(({ at, shape }, n) => {
      const [a, b] = at.map((word, side) => onRail(this.centres[side][word], side));
      const level = 14 + ((depth - 28) * (n + 0.5)) / this.marks.length;
      const curve = `C${point(a, depth / 2)} ${point(b, depth / 2)} ${point(b, depth - 3)}`;
      setPath(shape, `M${point(a, 3)}${this.opposed ? track(a, b, level, depth - 3) : curve}`);
    });
  }

  // Hover and focus

  watch(element, point) {
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, point);
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, () => this.light([], []));
  }

  describe({ at, verdict, probability, reason, sure }) {
    const [source, target] = at.map((n, side) => make("bdi", "", this.pair.sides[side].tokens[n]));
    const judged = verdict && labelsOf(this.pair)[verdict] + (verdict === "right" && !sure ? " (possible)" : "");
    const facts = [at.join("-"), reason, probability?.toFixed(2), judged].filter(Boolean);
    return make("span", "", source, " ↔ ", target, ` ${facts.join(" · ")}`);
  }

  light(marks, words, notes = []) {
    for (const element of this.figure.querySelectorAll(".lit")) element.classList.remove("lit");
    const linked = marks.flatMap(({ at, shape }) => [shape, this.words[0][at[0]], this.words[1][at[1]]]);
    for (const element of [...words, ...linked]) element.classList.add("lit");
    this.figure.classList.toggle("pointing", this.cursor ? words.length > 1 : marks.length > 0);
    this.details.replaceChildren(...marks.map((mark) => this.describe(mark)), ...notes);
  }

  pointAtCell([i, j]) {
    const marks = this.marks.filter(({ at }) => at[0] === i && at[1] === j);
    const notes = marks.length ? [] : [this.describe({ at: [i, j], reason: "no link" })];
    this.light(marks, [this.words[0][i], this.words[1][j]], notes);
  }

  pointAtWord(side, n) {
    const { names = {}, compounds = [] } = this.pair.sides[side];
    const marks = this.marks.filter(({ at }) => at[side] === n);
    const notes = marks.length ? [] : [make("span", "", "no link")];
    if (n in names) notes.push(make("span", "", `name: ${names[n]}`));
    compounds.forEach((compound, c) => {
      if (!compound.includes(n)) return;
      const [source, target] = this.pair.sides.map(({ tokens, compounds }) =>
        make("bdi", "", compounds[c].map((token) => tokens[token]).join(" ")),
      );
      notes.push(make("span", "", "compound: ", source, " ↔ ", target));
    });
    this.light(marks, [this.words[side][n]], notes);
  }

  // Correcting

  /** A word, and then one of the other side, toggle their link. With no word, the choice is dropped. */
  choose(side, n, onlyPossible) {
    const earlier = this.chosen;
    this.chosen = undefined;
    if (earlier) this.words[earlier.side][earlier.n].ariaPressed = null;
    if (side === undefined || (earlier?.side === side && earlier.n === n)) return;
    if (earlier && earlier.side !== side) {
      this.toggle(side ? [earlier.n, n] : [n, earlier.n], onlyPossible);
    } else {
      this.chosen = { side, n };
      this.words[side][n].ariaPressed = "true";
    }
  }

  toggle(at, onlyPossible) {
    toggleLink(this.pair, at, onlyPossible);
    this.update();
    this.drawWires();
    this.pointAtCell(at);
  }
}

// ---- The page

let cards = [];

/** Reading sizes and changing them are kept apart, or the browser lays the page out for each card. */
function arrange() {
  if (layout() === "lines") {
    for (const card of cards) card.figure.style.fontSize = "";
    const sizes = cards.map((card) => card.fittingFont());
    cards.forEach((card, n) => (card.figure.style.fontSize = `${sizes[n]}px`));
  }
  for (const card of cards) card.measure();
  for (const card of cards) card.drawWires();
}

function turnTo(number) {
  page = number;
  const first = page * PAGE_SIZE;
  cards = listed.slice(first, first + PAGE_SIZE).map((pair) => new Card(pair));
  const elements = cards.map((card) => card.element);
  byId("pairs").className = `in-${layout()}`;
  byId("pairs").replaceChildren(...(cards.length ? elements : [make("p", "empty", "No pairs to show.")]));
  const range = [Math.min(first + 1, listed.length), first + cards.length, listed.length];
  const [from, to, total] = range.map((n) => n.toLocaleString("en"));
  byId("range").textContent = `${from}–${to} of ${total}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= listed.length;
  byId("direction").hidden = layout() === "columns" || !has("rtl");
  arrange();
  showTotals();
  scrollTo(0, 0);
}

const has = (mark) => pairs.some((pair) => pair.sides.some((side) => side[mark]));

function showTotals() {
  const facts = [count(pairs.length, "pair")];
  const compared = pairs.filter((pair) => pair.reference !== undefined);
  const judged = about.comparison === "system" ? compared.filter((pair) => !(pair.line in checked)) : compared;
  const sum = (key) => judged.reduce((total, pair) => total + tallyOf(pair)[key], 0);
  const [right, wrong, missed, sure] = ["right", "wrong", "missed", "sure"].map(sum);
  const percent = (part, whole) => ((100 * part) / Math.max(whole, 1)).toFixed(1);
  if (hasGold && judged.length) {
    const all = right + wrong + sure + missed;
    facts.push(
      `${judged.length.toLocaleString("en")} with gold`,
      `precision ${percent(right, right + wrong)}`,
      `recall ${percent(sure, sure + missed)}`,
      `AER ${percent(all - right - sure, all)}`,
    );
  } else if (judged.length) {
    facts.push(`${percent(right, right + wrong + missed)}% of links are in both systems`);
  }
  byId("summary").textContent = facts.join(" · ");
  const done = Object.keys(checked).length;
  byId("progress").textContent = done ? `${done.toLocaleString("en")} checked` : "";
  showLegend(done ? EDIT_LABELS : { right: "link" });
}

function showLegend(otherwise) {
  const labels = { gold: GOLD_LABELS, system: SYSTEM_LABELS }[about.comparison] ?? otherwise;
  const entries = Object.entries(labels).map(([verdict, label]) => {
    if (layout() === "matrix") return make("span", "", make("span", `cell ${verdict}`), label);
    const wire = makeWire(verdict);
    setPath(wire, "M2 6h24");
    return make("span", "", make("svg", "", wire), label);
  });
  if (has("names")) entries.push(make("span", "sample name", "name"));
  if (has("compounds")) entries.push(make("span", "sample compound", "compound"));
  byId("legend").replaceChildren(...entries);
}

byId("search").oninput = byId("order").onchange = select;
byId("layout").onchange = byId("natural").onchange = () => turnTo(page);
byId("previous").onclick = () => turnTo(page - 1);
byId("next").onclick = () => turnTo(page + 1);
byId("save").onclick = save;
if (hasGold) byId("extent").value = "first"; // Or unread links would be added to the gold.
addEventListener("resize", arrange);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
select();
