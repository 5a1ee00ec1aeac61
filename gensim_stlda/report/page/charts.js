// Elements and charts. Text enters the page only through `append`, which never reads it as markup.

function element(tag, attributes, ...children) {
  const isDrawing = tag === "svg" || tag === "path";
  const made = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share >= 0.00095 || !share ? 1 : 2)}%`;
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

// A column for each period. A null leaves a gap.
function columns(values) {
  const top = Math.max(...values) || 1;
  const width = values.length > 80 ? 1 : 0.85;
  const outline = values.map((value, x) => (value ? `M${x} 1v${-(value / top).toFixed(3)}h${width}V1z` : "")).join("");
  const frame = { viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return element("svg", frame, element("path", { d: outline }));
}

// A small chart of shares, in which neighbouring periods are pooled so that the shape shows through the noise.
function sparkline(course, totals) {
  return columns(shares(course, totals, Math.ceil(course.length / 60)));
}

// From counts, the share of each run of `pooled` periods, or null where none of them has a count.
function shares(course, totals, pooled = 1) {
  const sums = Array.from({ length: Math.ceil(course.length / pooled) }, () => ({ own: 0, all: 0 }));
  course.forEach((own, period) => {
    if (own === null) return;
    sums[Math.floor(period / pooled)].own += own;
    sums[Math.floor(period / pooled)].all += totals[period];
  });
  return sums.map(({ own, all }) => (all ? own / all : null));
}

// Columns on the page's axis. The pointer or the arrow keys read a period, and a click or Enter chooses it.
function chart(axis, values, describe, choose) {
  const last = values.length - 1;
  const highest = values.indexOf(Math.max(...values));
  const say = (period) => `${axis.names[period]}: ${values[period] === null ? "too few documents" : describe(period)}`;
  const cursor = element("div", { class: "cursor", hidden: "" });
  const reading = element("div", { class: "reading" });
  const slider = { role: "slider", tabindex: 0, "aria-label": "Period", "aria-valuemin": 0, "aria-valuemax": last };
  const plot = element("div", { class: "plot", ...slider }, columns(values), cursor);
  let current = highest;

  function move(period) {
    current = Math.max(0, Math.min(last, period));
    cursor.style.cssText = `left:${(100 * current) / values.length}%;width:${100 / values.length}%`;
    cursor.hidden = false;
    reading.textContent = capitalized(say(current));
    plot.setAttribute("aria-valuenow", current);
    plot.setAttribute("aria-valuetext", say(current));
  }
  function rest() {
    cursor.hidden = true;
    reading.textContent = `The peak is ${say(highest)}`;
  }
  function point(event) {
    const box = plot.getBoundingClientRect();
    move(Math.floor(((event.clientX - box.left) / box.width) * values.length));
  }
  plot.onpointermove = point;
  plot.onpointerleave = plot.onblur = rest;
  plot.onfocus = () => move(current);
  plot.onclick = (event) => {
    point(event);
    choose(current);
  };
  plot.onkeydown = (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -last, End: last };
    if (event.key === "Enter") choose(current);
    else if (event.key in steps) move(current + steps[event.key]);
    else return;
    event.preventDefault();
  };
  move(highest);
  rest();
  const ticks = axis.ticks.filter(([place]) => place < 0.93);
  const marks = ticks.map(([place, name]) => element("span", { style: `left:${100 * place}%` }, name));
  return element("div", { class: "chart" }, plot, element("div", { class: "ticks" }, marks), reading);
}

// Flags for events above a chart. Each takes the lowest level at which it covers no other.
function flags(holder, events) {
  const LEVEL = 24;
  const taken = [];
  holder.replaceChildren();
  for (const event of events) {
    const name = element("span", { class: "name" }, event.flag);
    const flag = element("span", {}, element("span", { class: "pin" }, `${event.number + 1}`), name);
    const attributes = { "data-event": event.number, "aria-label": `${event.start}: ${event.title}` };
    const pole = element("button", { ...attributes, style: `left:${100 * event.place}%` }, flag);
    holder.append(pole);
    pole.classList.toggle("leftward", flag.getBoundingClientRect().right > holder.getBoundingClientRect().right);
    const { left, right } = flag.getBoundingClientRect();
    let level = 1;
    while (taken.some((other) => other.level === level && other.left < right + 4 && left < other.right + 4)) level++;
    taken.push({ level, left, right });
    pole.style.height = `${level * LEVEL + 4}px`;
  }
  holder.style.height = `${Math.max(0, ...taken.map(({ level }) => level * LEVEL + 4))}px`;
}
