// Unpacks the data, draws the overview's charts, and answers clicks and keys.

const FLAGGED_EVENTS = 10;
const byId = (id) => document.getElementById(id);

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const details = new Details(await unpack(byId("data").textContent));
const [panel, searchBox] = [byId("panel"), byId("search")];
const opened = []; // The views that led to the one in the panel, which is the last.

function show(view) {
  opened.push(view);
  byId("details").replaceChildren(element("div", {}, view()));
  byId("back").hidden = opened.length < 2;
  if (!panel.open) panel.showModal();
  byId("panel-title").focus();
  panel.scrollTop = 0;
}

function search() {
  const query = searchBox.value.trim();
  const isEmpty = !/[^\s"]/.test(folded(query));
  byId("results").replaceChildren(element("div", {}, isEmpty ? [] : details.search(query)));
  byId("results").hidden = isEmpty;
  byId("overview").hidden = !isEmpty;
  byId("status").textContent = byId("results").querySelector("small")?.textContent ?? "";
}

// Of the events that are listed, so the ten biggest stay the ten biggest.
function sortEvents() {
  const list = byId("events");
  const byDate = byId("sort").ariaPressed === "true";
  const rank = (item) => {
    const { number, place } = details.events[item.firstChild.dataset.event];
    return byDate && !item.hidden ? place - 2 : number;
  };
  list.append(...[...list.children].sort((a, b) => rank(a) - rank(b)));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const { topic, event, search: word, more } = button?.dataset ?? {};
  if (topic) show(() => details.topic(Number(topic)));
  else if (event) show(() => details.event(Number(event)));
  else if (word) {
    panel.close();
    searchBox.value = word.includes(" ") ? `"${word}"` : word;
    search();
    searchBox.focus();
  } else if (more !== undefined) {
    const list = button.previousElementSibling;
    const hidden = [...list.children].filter((item) => item.hidden);
    for (const item of hidden) item.hidden = false;
    button.remove();
    if (list.id === "events") sortEvents();
    hidden[0].querySelector("button")?.focus({ preventScroll: true });
  } else if (target === panel) panel.close(); // The backdrop.
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !panel.open && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  }
});
byId("close").onclick = () => panel.close();
byId("back").onclick = () => show(opened.splice(-2)[0]);
panel.onclose = () => panel.open || opened.splice(0);
byId("sort")?.addEventListener("click", ({ target }) => {
  target.ariaPressed = target.ariaPressed !== "true";
  sortEvents();
});
let typing;
searchBox.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, 150);
};

for (const holder of document.querySelectorAll("[data-course]")) {
  holder.append(sparkline(details.topicByNumber.get(Number(holder.dataset.course)).course, details.axis.totals));
}
if (byId("timeline")) {
  const holder = element("div", { class: "pins" });
  const describe = (period) => count(details.axis.totals[period], "document");
  const choose = (period) => show(() => details.period(period));
  byId("timeline").append(holder, chart(details.axis, details.axis.totals, describe, choose));
  let width = 0;
  new ResizeObserver(() => {
    if (holder.clientWidth && holder.clientWidth !== width) flags(holder, details.events.slice(0, FLAGGED_EVENTS));
    width = holder.clientWidth;
  }).observe(document.querySelector(".masthead"));
}
if (byId("languages")) {
  const names = new Intl.DisplayNames("en", { type: "language" });
  byId("languages").textContent = byId("languages").textContent.replace(/\w+/g, (code) => names.of(code));
}
if (searchBox.value) search();
document.body.classList.add("ready");
