"use strict";
// Document text only ever enters the page as text nodes.

const PAGE = 100;
const PARTNERS = 24;
const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);
const squash = (name) => name.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}+]/gu, "");
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const data = JSON.parse(byId("data").textContent);
const drugs = data.drugs.map(([name, id, spellings, otherNames]) => {
  const seen = [name, id ?? "", ...spellings].map(squash);
  return { name, seen, all: new Set([...seen, ...otherNames]) };
});
// Best score first.
const relations = data.relations.map(([a, b, type, score, section, sentence, doc, marks]) => (
  { a, b, type, score, section, sentence, doc, marks }
));

function make(tag, attributes, ...children) {
  const isDrawn = ["g", "line", "circle", "text", "title"].includes(tag);
  const element = isDrawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const badge = (type) => make("span", { class: "type", "data-type": type }, type);

// Shows a page of items at a time, so that long lists stay quick.
function paged(list, button, items, draw) {
  const more = () => {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + PAGE).map(draw));
    button.hidden = list.children.length >= items.length;
    return list.children[shown];
  };
  list.replaceChildren();
  more();
  button.onclick = () => more().querySelector("button, a")?.focus();
}

// A drug of exactly that name outranks those that only contain it.
function findDrugs(query) {
  const numbers = [...drugs.keys()];
  const exact = numbers.filter((n) => drugs[n].all.has(query));
  const partial = () => numbers.filter((n) => drugs[n].seen.some((name) => name.includes(query)));
  return new Set(exact.length ? exact : partial());
}

function findPairs(found) {
  const types = new Set([...byId("types").querySelectorAll(":checked")].map((box) => box.value));
  const least = Number(byId("score").value);
  const pairs = new Map();
  for (const relation of relations) {
    const { a, b } = relation;
    if (relation.score < least || !types.has(relation.type)) continue;
    if (found && !found.has(a) && !found.has(b)) continue;
    const key = a * drugs.length + b;
    if (!pairs.has(key)) {
      const ends = found && !found.has(a) ? [b, a] : [a, b];
      pairs.set(key, { ends, best: relation, evidence: [], docs: new Set(), types: new Set() });
    }
    const pair = pairs.get(key);
    pair.evidence.push(relation);
    pair.docs.add(relation.doc);
    pair.types.add(relation.type);
  }
  return [...pairs.values()].sort((x, y) => y.docs.size - x.docs.size);
}

const pairName = (pair) => pair.ends.map((n) => drugs[n].name).join(" + ");

function drawSentence(relation) {
  const letters = Array.from(data.sentences[relation.sentence]); // offsets count code points
  const [start1, end1, start2, end2] = relation.marks;
  const cuts = [0, start1, end1, Math.max(end1, start2), Math.max(end1, end2), letters.length];
  const parts = cuts.slice(1).map((end, i) => letters.slice(cuts[i], end).join(""));
  const [name, href] = data.documents[relation.doc];
  const source = href ? make("a", { href, target: "_blank", rel: "noreferrer" }, name) : name;
  const section = relation.section ? ` · ${relation.section.replaceAll("_", " ")}` : "";
  return make("li", {},
    make("p", {}, ...parts.map((part, i) => (i % 2 ? make("mark", {}, part) : part))),
    make("small", {}, badge(relation.type), ` ${relation.score.toFixed(2)} · `, source, section));
}

let opener = null;

function openPair(pair, control) {
  const evidence = new Map();
  for (const relation of pair?.evidence ?? []) {
    const key = `${relation.sentence} ${relation.doc}`;
    if (!evidence.has(key)) evidence.set(key, relation);
  }
  byId("evidence").hidden = !pair;
  if (!pair) return;
  byId("evidence-title").textContent = `${pairName(pair)}: ${counted(evidence.size, "statement")}`;
  paged(byId("sentences"), byId("more-sentences"), [...evidence.values()], drawSentence);
  opener?.removeAttribute("aria-current");
  opener = control;
  control?.setAttribute("aria-current", "true");
  if (control) byId("evidence-title").focus();
}

function drawRow(pair) {
  const button = make("button", { type: "button" }, pairName(pair));
  button.onclick = () => openPair(pair, button);
  return make("tr", {},
    make("td", {}, button),
    make("td", {}, ...[...pair.types].sort().flatMap((type) => [badge(type), " "])),
    make("td", { class: "number" }, pair.docs.size),
    make("td", { class: "number" }, pair.best.score.toFixed(2)));
}

// Partners stand in two curved columns, which keeps their names level and apart.
function drawPartner(pair, number, shown) {
  const side = number % 2 ? 1 : -1;
  const rows = Math.ceil(shown.length / 2);
  const y = (Math.floor(number / 2) - (rows - 1) / 2) * 27;
  const x = side * (175 - (y * y) / 300);
  const { name } = drugs[pair.ends[1]];
  const weight = 1 + Math.log2(pair.docs.size);
  const label = `${name}, ${counted(pair.docs.size, "document")}`;
  const node = make("g", { role: "button", tabindex: 0, "aria-label": label },
    make("title", {}, label),
    make("circle", { cx: x, cy: y, r: Math.min(12, 3 + weight) }),
    make("text", { x: x + side * 15, y, "text-anchor": side > 0 ? "start" : "end" },
      name.length > 21 ? `${name.slice(0, 20)}…` : name));
  node.onclick = () => openPair(pair, node);
  node.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    node.onclick();
  };
  const line = make("line", { x2: x, y2: y, "stroke-width": Math.min(7, weight) });
  return make("g", { "data-type": pair.best.type }, line, node);
}

function drawGraph(pairs) {
  byId("partners").hidden = !pairs.length;
  if (!pairs.length) return;
  const [centre] = pairs[0].ends;
  const own = pairs.filter((pair) => pair.ends.includes(centre))
    .map((pair) => ({ ...pair, ends: [centre, pair.ends[0] + pair.ends[1] - centre] }));
  const shown = own.slice(0, PARTNERS);
  const cut = own.length > shown.length ? `, the ${shown.length} with most documents shown` : "";
  const { name } = drugs[centre];
  byId("partners-title").textContent = `${name}: ${counted(own.length, "partner")}${cut}`;
  byId("graph").replaceChildren(...shown.map(drawPartner), make("text", { class: "centre" }, name));
}

function update() {
  const query = squash(byId("search").value);
  const pairs = findPairs(query ? findDrugs(query) : null);
  byId("count").textContent = counted(pairs.length, "pair");
  paged(byId("pairs"), byId("more-pairs"), pairs, drawRow);
  drawGraph(pairs);
  openPair(pairs[0], null);
}

for (const type of [...new Set(relations.map((relation) => relation.type))].sort()) {
  const box = make("input", { type: "checkbox", value: type, checked: "" });
  byId("types").append(make("label", {}, box, " ", badge(type)));
}
byId("filters").oninput = update;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("evidence").onkeydown = (event) => event.key === "Escape" && opener?.focus();
update();
