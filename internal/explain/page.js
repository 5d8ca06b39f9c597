// Builds the panes from the data of page.go, and links them. Whatever comes from
// the data is set as text, never as markup.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const panes = ["summary", "source", "ir", "graph", "code"].map(byId);

// linked holds, for each pane, its elements with the place (p), the value (v) and the block (b) of each.
const linked = new Map(panes.map(pane => [pane, []]));
let selection = null;

function add(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

function addShape(parent, tag, attributes, text) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return element;
}

function link(pane, element, keys) {
  if (keys.p) element.dataset.p = keys.p;
  linked.get(pane).push({element, keys});
  element.onclick = () => select(keys, pane);
  return element;
}

function clear(pane) {
  linked.set(pane, []);
  pane.replaceChildren();
  return add(pane, "div", "rows");
}

function leftOut(parent, count, what) {
  if (count) add(parent, "p", "aside", `${count} ${what} left out, to keep the page small.`);
}

// relation says how an element stands to the selection: "chosen", "related" or "".
function relation(keys) {
  if (!selection) return "";
  if (selection.places) { // a block
    if (keys.b) return keys.b !== selection.b ? "" : keys.places ? "chosen" : "related";
    return selection.places.includes(keys.p) ? "related" : "";
  }
  if (keys.places) return keys.b === selection.b ? "chosen" : keys.places.includes(selection.p) ? "related" : "";
  if (keys === selection || selection.v && keys.v === selection.v) return "chosen";
  return selection.p && keys.p === selection.p ? "related" : "";
}

// highlight marks a pane, and may bring the best match into view: the first in the deepest loop.
function highlight(pane, scroll) {
  const first = {};
  for (const {element, keys} of linked.get(pane)) {
    const how = relation(keys);
    element.classList.toggle("related", how === "related");
    element.classList.toggle("chosen", how === "chosen");
    const heat = keys.heat ?? 0;
    if (how && !element.classList.contains("dropped") && heat > (first[how]?.heat ?? -1)) first[how] = {element, heat};
  }
  const best = (first.chosen ?? first.related)?.element;
  if (scroll && best) reveal(pane, best);
  return best;
}

function reveal(pane, element) {
  const view = pane.getBoundingClientRect(), box = element.getBoundingClientRect();
  if (box.top < view.top || box.bottom > view.top + pane.clientHeight * 0.8) pane.scrollTop += box.top - view.top - view.height / 4;
  if (pane.id === "graph") pane.scrollLeft += box.left - view.left - (view.width - box.width) / 2;
}

function select(keys, from) {
  selection = selection === keys ? null : keys;
  if (selection?.places && !data.passes[byId("pass").selectedIndex].lowered) showPass(data.passes.length - 1);
  for (const pane of panes) highlight(pane, pane !== from);
}

function showSummary() {
  const pane = byId("summary");
  for (const caveat of data.caveats ?? []) add(pane, "p", "aside", caveat);
  if (!data.slow) add(pane, "h3", "", "Nothing stands out: no gather, no access lane by lane, no divergence, and few spills or none.");
  for (const [where, findings] of Map.groupBy(data.slow ?? [], finding => finding.where)) {
    add(pane, "h3", "", where);
    for (const finding of findings) {
      const element = link(pane, add(pane, "div", "finding"), finding);
      add(element, "b", "", finding.kind);
      add(element, "code", "", finding.name);
      element.append(finding.t);
    }
  }
  leftOut(pane, data.slowCut, "more findings are");
  const table = add(pane, "table"), head = add(table, "tr");
  for (const title of ["code", "instructions", "spills", "reloads"]) add(head, "th", "", title);
  for (const loop of data.loops ?? []) {
    const row = link(pane, add(table, "tr"), loop);
    for (const cell of [loop.name + (loop.divergent ? ", divergent" : ""), loop.instructions, loop.spills, loop.reloads]) add(row, "td", "", cell);
  }
  add(pane, "h3", "", "width: " + data.width);
  for (const reason of data.reasons) add(pane, "p", "", reason);
}

function showSource() {
  const pane = byId("source"), rows = clear(pane);
  for (const file of data.files ?? []) {
    add(rows, "div", "heading", file.name);
    for (const line of file.lines) {
      const row = link(pane, add(rows, "div", "row " + (line.shape ?? "")), line);
      row.title = line.shape ?? "";
      add(row, "span", "gutter count", line.count ?? "");
      add(row, "span", "gutter", line.n);
      row.append(line.t);
      for (const note of line.notes ?? []) add(rows, "div", note.slow ? "note slow" : "note", "\u21b3 " + note.t).onclick = row.onclick;
    }
    leftOut(rows, file.cut, "lines are");
  }
}

// replay applies the edits of the passes up to one, and returns its rows with what became of each.
function replay(index) {
  let marked = [];
  for (const pass of data.passes.slice(0, index + 1)) {
    const before = pass.fresh ? [] : marked.filter(({change}) => change !== "dropped");
    let at = 0;
    marked = [];
    for (const edit of pass.edits) {
      for (const {row} of before.slice(at, at += edit.keep)) marked.push({row, change: ""});
      for (const {row} of before.slice(at, at += edit.drop)) marked.push({row, change: "dropped"});
      for (const row of edit.add ?? []) marked.push({row, change: pass.fresh ? "" : "added"});
    }
  }
  return marked;
}

function showPass(index) {
  const pane = byId("ir"), pass = data.passes[index], rows = clear(pane), last = index === data.passes.length - 1;
  byId("pass").selectedIndex = index;
  byId("earlier").disabled = index === 0;
  byId("later").disabled = last;
  leftOut(rows, pass.skipped, "passes before this one are");
  for (const {row, change} of replay(index)) {
    const element = link(pane, add(rows, "div", `row ${change} ${/^(b\d+:|func )/.test(row.t) ? "label" : ""}`), row);
    add(element, "span", "gutter", {added: "+", dropped: "\u2212"}[change] ?? "");
    element.append(row.t);
    const comment = last && change !== "dropped" && data.comments[row.v];
    if (comment) add(element, "span", /gathered|lane by lane|divergent/.test(comment) ? "comment slow" : "comment", comment);
  }
  leftOut(rows, pass.cut, "more lines are");
  const changed = pane.querySelector(".added, .dropped");
  if (!highlight(pane, true) && changed && !last) reveal(pane, changed);
}

function showGraph() {
  const pane = byId("graph"), svg = byId("drawing"), {width, height, boxes, arrows, cut} = data.graph;
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  for (const arrow of arrows ?? []) {
    addShape(svg, "path", {d: arrow.path, class: `arrow ${arrow.back ? "back" : ""} ${arrow.divergent ? "divergent" : ""}`});
  }
  for (const box of boxes) {
    const group = addShape(svg, "g", {class: box.divergent ? "box divergent" : "box", transform: `translate(${box.x} ${box.y})`});
    group.style.setProperty("--depth", Math.min(box.depth, 4));
    addShape(group, "rect", {width: box.width, height: box.height});
    addShape(group, "text", {class: "title", x: box.width / 2, y: box.detail ? 14 : 21}, box.title);
    addShape(group, "text", {x: box.width / 2, y: 28}, box.detail);
    link(pane, group, {b: box.block, places: box.places});
  }
  leftOut(pane, cut, "blocks are");
}

function showCode(index) {
  const pane = byId("code"), version = data.versions[index], rows = clear(pane);
  for (const row of version.rows) {
    if (row.heading) add(rows, "div", "heading", row.heading);
    const element = link(pane, add(rows, "div", "row"), row);
    add(element, "span", "gutter", row.at.toString(16).padStart(4, "0"));
    add(element, "span", "traffic", row.traffic ?? "");
    element.append(row.t);
  }
  leftOut(rows, version.cut, "more instructions are");
  highlight(pane, true);
}

function passName(pass, index) {
  const sum = count => pass.edits.reduce((total, edit) => total + count(edit), 0);
  const changes = pass.fresh ? "" : ` (+${sum(edit => edit.add?.length ?? 0)} \u2212${sum(edit => edit.drop)})`;
  return `${index + 1}. ${pass.name}${changes}`;
}

function wireControls() {
  const passes = byId("pass"), versions = byId("version");
  data.passes.forEach((pass, index) => add(passes, "option", "", passName(pass, index)));
  for (const version of data.versions) add(versions, "option", "", version.title);
  passes.onchange = () => showPass(passes.selectedIndex);
  byId("earlier").onclick = () => showPass(passes.selectedIndex - 1);
  byId("later").onclick = () => showPass(passes.selectedIndex + 1);
  byId("changes").onchange = event => byId("ir").classList.toggle("plain", !event.target.checked);
  versions.onchange = () => showCode(versions.selectedIndex);
  for (const section of document.querySelectorAll("section")) {
    const button = add(section.firstElementChild, "button", "enlarge", "enlarge");
    button.onclick = () => button.textContent = section.classList.toggle("alone") ? "back" : "enlarge";
  }
}

document.title = byId("title").textContent = data.title;
wireControls();
showSummary();
showSource();
showPass(data.passes.length - 1);
showGraph();
showCode(0);
if (data.slow) select(data.slow[0], byId("summary"));
