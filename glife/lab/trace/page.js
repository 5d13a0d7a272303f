"use strict";
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent); // times are microseconds
const spans = data.spans.map(([generation, thread, start, end, cpu, left, right]) => (
  { generation, thread, start, end, cpu, left, right }));
const waits = data.waits.map(([generation, thread, start, end]) => ({ generation, thread, start, end }));
const last = data.barriers.length;
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7b5ea7", "#8a8a00"];
const LANE = 34, LEFT = 44, AXIS = 22;

const colour = (thread) => COLOURS[thread % COLOURS.length];
const current = () => Number($("generation").value);
const total = (parts, of) => parts.reduce((sum, part) => sum + of(part), 0);
const length = (part) => part.end - part.start;

function time(us) {
  const [value, unit] = us >= 1e6 ? [us / 1e6, "s"] : us >= 1e3 ? [us / 1e3, "ms"] : [us, "\u00b5s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

function shape(tag, attributes, text = "") {
  const element = document.createElementNS($("timeline").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return $("timeline").appendChild(element);
}

function cover(element, span) {
  element.style.left = `${100 * span.left / data.cols}%`;
  element.style.width = `${100 * (span.right - span.left) / data.cols}%`;
  return element;
}

function drawBoard(generation) {
  const canvas = $("board"), shades = atob(data.pictures[generation]);
  canvas.width = Math.ceil(data.cols / data.scale);
  canvas.height = Math.ceil(data.rows / data.scale);
  const image = new ImageData(canvas.width, canvas.height);
  // Each pixel is black, and as opaque as its cells are alive. A floor keeps a lone cell visible.
  for (let i = 0; i < shades.length; i++) image.data[4 * i + 3] = shades.charCodeAt(i) && 40 + shades.charCodeAt(i);
  canvas.getContext("2d").putImageData(image, 0, 0);
  $("tints").replaceChildren();
  for (const span of spans.filter((span) => span.generation === generation)) {
    $("tints").appendChild(cover(document.createElement("div"), span)).style.background = colour(span.thread);
  }
  $("label").textContent = generation ? `Generation ${generation} of ${last}` : "Seed board";
}

function point(span) {
  drawBoard(span ? span.generation : current());
  $("highlight").hidden = !span;
  if (span) cover($("highlight"), span);
  $("detail").textContent = !span ? "Point at a box to light up its stripe. Click it to go to its generation." :
    `Thread ${data.threads[span.thread]}, generation ${span.generation}, columns ${span.left}-${span.right - 1}: ` +
    `${time(length(span))} of wall time, ${time(span.cpu)} of CPU time.`;
}

function drawTimeline() {
  const count = Math.min(last, Number($("zoom").value));
  const first = 1 + Math.min(Math.floor(Math.max(0, current() - 1) / count) * count, last - count);
  const inView = (part) => part.generation >= first && part.generation < first + count;
  const lanes = new Map(); // thread -> its spans and waits
  for (const span of spans.filter(inView)) {
    if (!lanes.has(span.thread)) lanes.set(span.thread, { spans: [], waits: [] });
    lanes.get(span.thread).spans.push(span);
  }
  for (const wait of waits.filter(inView)) lanes.get(wait.thread).waits.push(wait);

  const opened = (generation) => generation ? data.barriers[generation - 1] : 0;
  const from = opened(first - 1), to = opened(first + count - 1);
  const width = $("lanes").clientWidth - LEFT - 20, height = AXIS + lanes.size * LANE;
  const x = (us) => LEFT + width * (us - from) / (to - from);
  const box = (part, y, height) => ({ x: x(part.start), width: Math.max(1, x(part.end) - x(part.start)), y, height });
  $("timeline").replaceChildren();
  $("timeline").setAttribute("height", height + AXIS);
  $("totals").replaceChildren();

  if (current()) {
    shape("rect", { class: "current", ...box({ start: opened(current() - 1), end: opened(current()) }, 0, height) });
  }
  [...lanes].sort((a, b) => a[0] - b[0]).forEach(([thread, lane], k) => {
    const top = AXIS + k * LANE + 3, tall = LANE - 6, fill = colour(thread);
    shape("text", { class: "lane", x: 4, y: top + tall / 2 + 4 }, data.threads[thread]);
    for (const wait of lane.waits) shape("rect", { class: "wait", ...box(wait, top + tall / 2 - 3, 6) });
    for (const span of lane.spans) {
      const solid = tall * Math.min(1, span.cpu / (length(span) || 1));
      shape("rect", { class: "cpu", fill, ...box(span, top + tall - solid, solid) });
      const element = shape("rect", { class: "stripe", fill, ...box(span, top, tall) });
      element.onpointerenter = () => point(span);
      element.onpointerleave = () => point(null);
      element.onclick = () => go(span.generation);
    }
    const times = [total(lane.spans, length), total(lane.spans, (span) => span.cpu), total(lane.waits, length)];
    const row = $("totals").insertRow();
    for (const text of [data.threads[thread], lane.spans.length, ...times.map(time)]) {
      row.insertCell().textContent = text;
    }
  });
  for (let generation = first; generation < first + count; generation++) {
    const left = x(opened(generation - 1)), right = x(opened(generation));
    shape("line", { class: "barrier", x1: right, x2: right, y1: 0, y2: height });
    if (right - left > 24) shape("text", { x: (left + right) / 2, y: 14, "text-anchor": "middle" }, generation);
  }
  shape("text", { x: 4, y: 14 }, "gen");
  ["start", "middle", "end"].forEach((anchor, k) => {
    const us = from + (to - from) * k / 2;
    shape("text", { x: x(us), y: height + 16, "text-anchor": anchor }, time(us));
  });
}

function go(generation) {
  $("generation").value = generation;
  drawTimeline();
  point(null);
}

document.title = $("title").textContent = `glife trace: ${data.title}`;
$("settings").textContent = data.settings;
$("summary").textContent = `The run took ${time(data.barriers[last - 1])}, with ${data.atOnce.toFixed(2)} ` +
  `threads computing at once on average. ${data.caveat}`;
$("scaled").textContent = "Each stripe has the colour of the thread that computed it." +
  (data.scale > 1 ? ` A pixel is ${data.scale}x${data.scale} cells.` : "");
const aspect = Math.max(0.3, Math.min(8, data.cols / data.rows));
Object.assign($("frame").style, { aspectRatio: aspect, maxWidth: `${65 * aspect}vh` });
if (data.threads.length > 16) $("zoom").value = 1; // as under spawn, where each generation has new lanes
$("generation").max = last;
$("generation").oninput = $("zoom").onchange = window.onresize = () => go(current());
$("back").onclick = () => go(current() - 1);
$("forward").onclick = () => go(current() + 1);
go(1);
