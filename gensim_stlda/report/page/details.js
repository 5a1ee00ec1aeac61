// What the page shows of one topic, one event, one period or one search. Each view is a list of elements.

const PAGE_LENGTH = 15;
const FOLDED_LENGTH = 500;

class Details {
  constructor(data) {
    Object.assign(this, data);
    this.topicByNumber = new Map(data.topics.map((topic) => [topic.number, topic]));
    // A document is an index into the columns of `documents`, which are oldest first.
    this.everyDocument = data.documents.row.map((_, index) => index);
    this.indexOfRow = new Map(data.documents.row.map((row, index) => [row, index]));
    this.isSample = this.everyDocument.length < data.total;
  }

  topic(number) {
    const topic = this.topicByNumber.get(number);
    const { topic: mainTopic, share } = this.documents;
    const own = this.everyDocument.filter((index) => mainTopic[index] === number);
    const purestFirst = (indices) => indices.sort((a, b) => share[b] - share[a]);
    const course = shares(topic.course, this.axis.totals);
    const describe = (period) => `${count(topic.course[period], "document")}, or ${percent(course[period])}`;
    const stability = topic.grade ? ` ${capitalized(topic.grade)} (${topic.stability.toFixed(2)}).` : "";
    return [
      heading(topic.title, `Topic ${number} is the main topic of ${count(topic.size, "document")}, or ${percent(topic.share)}.${stability}`),
      chips(topic.words),
      this.explorer(course, describe, own, purestFirst),
      part("Typical documents", this.documentList(this.held(topic.typical), { topic: number })),
      part("Events", this.eventList(this.events.filter((event) => event.topics.includes(number)))),
      part("Closest topics", this.topicList(topic.closest)),
      part("Sources", sourceList(topic.sources)),
      part(`Latest documents${this.sampleNote()}`, this.documentList([...own].reverse(), { topic: number })),
    ];
  }

  event(number) {
    const event = this.events[number];
    const own = this.held(event.rows);
    const peak = event.peak === event.span ? "" : ` (peak: ${event.peak})`;
    const some = own.length < event.size ? `${own.length} of its documents` : "All its documents";
    return [
      heading(event.title, `${capitalized(event.span)}${peak}. ${count(event.size, "document")}.`),
      chips(event.words),
      part("How it began", this.documentList(this.held(event.first))),
      part("Typical documents", this.documentList(this.held(event.typical.filter((row) => !event.first.includes(row))))),
      part("Topics", this.topicList(event.topics)),
      part("Sources", sourceList(event.sources)),
      part(`${some}, from the first`, this.documentList(own)),
    ];
  }

  period(period) {
    const excess = (topic) => topic.course[period] - topic.share * this.axis.totals[period];
    const unusual = this.topics.filter((topic) => excess(topic) > 0).sort((a, b) => excess(b) - excess(a));
    const own = this.everyDocument.filter((index) => this.documents.period[index] === period);
    return [
      heading(capitalized(this.axis.names[period]), `${count(this.axis.totals[period], "document")}.`),
      part("Events under way", this.eventList(this.events.filter(({ periods }) => periods[0] <= period && period <= periods[1]))),
      part("Topics furthest above their usual share", this.topicList(unusual.slice(0, 5).map((topic) => topic.number), period)),
      part(`Documents${this.sampleNote()}`, this.documentList(own)),
    ];
  }

  // A match has every word or quoted phrase of the query at the start of a word, whatever its case and accents.
  search(query) {
    const terms = [...folded(query).matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => pattern(phrase ?? word));
    const matches = (text) => terms.every((term) => term.test(text));
    const { text, source } = this.documents;
    this.searchable ??= text.map((text, index) => folded(`${text} ${source[index] ?? ""}`));
    const found = this.everyDocument.filter((index) => matches(this.searchable[index]));
    const isFound = new Set(found);
    const topics = this.topics.filter((topic) => matches(folded(`${topic.title} ${topic.words.join(" ")}`)));
    const events = this.events.filter((event) => {
      const own = this.held(event.rows);
      return matches(folded(event.words.join(" "))) || 2 * own.filter((index) => isFound.has(index)).length > own.length;
    });
    const byPeriod = this.axis.totals.map(() => 0);
    for (const index of found) if (this.documents.period[index] >= 0) byPeriod[this.documents.period[index]]++;
    const among = this.isSample ? ` among the ${this.everyDocument.length.toLocaleString("en")} that this page carries` : "";
    const summary = `${count(topics.length, "topic")}, ${count(events.length, "event")} and ${count(found.length, "document")}${among}`;
    const lists = [part("Topics", this.topicList(topics.map((topic) => topic.number))), part("Events", this.eventList(events))];
    return [
      element("h2", {}, `“${query}”`, element("small", {}, summary)),
      found.length && this.explorer(byPeriod, (period) => count(byPeriod[period], "document"), found, (indices) => indices, { terms }),
      element("div", { class: "columns" }, lists),
      part("Documents, latest first", this.documentList([...found].reverse(), { terms })),
    ];
  }

  // A chart, and below it those of some documents that fall in the period chosen on it.
  explorer(values, describe, indices, sorted, options) {
    const chosen = element("div", {});
    const choose = (period) => {
      const within = sorted(indices.filter((index) => this.documents.period[index] === period));
      const list = this.documentList(within, options, 5) ?? element("p", { class: "note" }, "None.");
      chosen.replaceChildren(part(`Documents of ${this.axis.names[period]}${this.sampleNote()}`, list));
    };
    chosen.append(element("p", { class: "note" }, "Choose a point on the chart to read its documents."));
    return [chart(this.axis, values, describe, choose), chosen];
  }

  held(rows) {
    return rows.map((row) => this.indexOfRow.get(row)).filter((index) => index !== undefined);
  }

  sampleNote() {
    return this.isSample ? ", from a sample" : "";
  }

  // With their shares of one period, if it is given.
  topicList(numbers, period) {
    return pagedList("entries", numbers.filter((number) => this.topicByNumber.has(number)), (number) => {
      const entry = document.querySelector(`#topics [data-topic="${number}"]`).cloneNode(true);
      const own = this.topicByNumber.get(number).course[period];
      if (own) entry.querySelector(".figure").textContent = percent(own / this.axis.totals[period]);
      return entry;
    }, 5);
  }

  eventList(events) {
    return pagedList("entries", events, ({ number }) => document.querySelector(`#events [data-event="${number}"]`).cloneNode(true), 5);
  }

  documentList(indices, options = {}, length = PAGE_LENGTH) {
    return pagedList("documents", indices, (index) => this.documentItem(index, options), length);
  }

  documentItem(index, { topic: shownTopic, terms = [] }) {
    const { text, date, source, topic } = this.documents;
    const main = topic[index] !== shownTopic && this.topicByNumber.get(topic[index]);
    const link = main && element("button", { class: "link", "data-topic": main.number }, main.title);
    const facts = [date[index], source[index], link].filter(Boolean).flatMap((fact) => [" · ", fact]);
    const isLong = text[index].length > FOLDED_LENGTH && !terms.length;
    const body = element("p", { dir: "auto", class: isLong ? "folded" : "" }, marked(text[index], terms));
    const toggle = ({ target }) => (target.textContent = body.classList.toggle("folded") ? "Read more" : "Read less");
    return [element("div", { class: "note" }, facts.slice(1)), body, isLong && element("button", { class: "more", onclick: toggle }, "Read more")];
  }
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/’/g, "'").toLowerCase();

// Scripts without spaces have no starts of words.
function pattern(term) {
  const start = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]/u.test(term) ? "(?<![\\p{L}\\d])" : "";
  return new RegExp(start + term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "[\\s-]+"), "u");
}

function marked(text, terms) {
  const plain = folded(text);
  if (!terms.length || plain.length !== text.length) return text;
  const pieces = [];
  let end = 0;
  for (const match of plain.matchAll(new RegExp(terms.map((term) => term.source).join("|"), "gu"))) {
    pieces.push(text.slice(end, match.index));
    end = match.index + match[0].length;
    pieces.push(element("mark", {}, text.slice(match.index, end)));
  }
  return [...pieces, text.slice(end)];
}

function heading(title, facts) {
  return [element("h2", { id: "panel-title", dir: "auto", tabindex: -1 }, title), element("p", { class: "summary" }, facts)];
}

function part(title, content) {
  return content && element("div", {}, element("h3", {}, title), content);
}

function chips(words) {
  const chip = (word) => element("button", { "data-search": word, title: "Search for this", dir: "auto" }, word);
  return element("div", { class: "chips" }, words.map(chip));
}

function sourceList(sources) {
  const row = ([name, size]) => [
    element("span", { dir: "auto" }, name),
    element("i", { style: `width:${(100 * size) / sources[0][1]}%` }),
    element("span", {}, size.toLocaleString("en")),
  ];
  return pagedList("sources", sources, row, sources.length);
}

// A list that grows on request, or null for no items.
function pagedList(kind, items, show, length) {
  if (!items.length) return null;
  const list = element("ol", { class: kind });
  const more = element("button", { class: "more", onclick: () => grow(2 * PAGE_LENGTH) });
  function grow(added) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + added).map((item) => element("li", {}, show(item))));
    more.textContent = `Show more (${(items.length - list.children.length).toLocaleString("en")} left)`;
    more.hidden = list.children.length === items.length;
  }
  grow(length);
  return element("div", {}, list, more);
}
