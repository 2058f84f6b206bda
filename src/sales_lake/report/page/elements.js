// The parts that every card is made of. Text enters the page only as text nodes, never as HTML.

/** `el("p.note", {id: "x"}, "text", child)`. Attributes are optional, and null or false is skipped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
const note = (...text) => el("p.note", text);
const message = (...text) => el("p.message", text);
const badge = (text) => el("span.badge", text);
const leftOut = (what) => message(`${what} left out, to keep this page small. The exported tables have everything.`);

/** Labels for those of the reader's filters that a card does not follow. It follows those in `where`. */
function ignored(view, where) {
  const filters = chosenFilters(view.where).filter(({ column }) => !(column in where));
  const usual = filters.filter((filter) => !filter.dimension).map(({ id }) => id);
  const own = filters.find((filter) => filter.dimension);
  return [usual.length > 0 && badge(`All ${usual.join(" and ")}`), own && badge(own.everything)];
}

/** `better` is 1 where a rise is good, -1 where it is bad, and 0 where that is not known. */
function change(value, { caveat = null, better = 1, format = signedPercent } = {}) {
  const tone = !value || caveat || !better ? "plain" : value * better > 0 ? "good" : "bad";
  return el(`span.change.${tone}`, format(value), caveat && value != null && "*");
}

/** Explains the * of some comparisons. */
const caveats = (comparisons) =>
  [...new Set(present(comparisons.map(({ caveat }) => caveat)))].map((caveat) => note(`* ${caveat}`));

function segments(label, choices, chosen, onChoose) {
  const button = ([key, text]) =>
    el("button", { id: `${label}-${key}`, "aria-pressed": key === chosen, onclick: () => onChoose(key) }, text);
  return el("div.segments", { role: "group", "aria-label": label }, choices.map(button));
}

const martLink = (mart, text) =>
  el("a", { href: `dbt.html#!/model/model.sales_lake.${mart}`, title: `About the table ${mart}` }, text);

/** `csv` gives the records to download, and `scope` the period and filters that their file is named after. */
function tools({ id, mart, csv, scope }) {
  const onclick = () => download(id, csv(), scope);
  return el(
    "div.tools",
    mart && martLink(mart, "Source"),
    csv && el("button.link", { onclick, title: "Download these numbers" }, "CSV"),
  );
}

function card({ title, about, isWide, ...source }, ...content) {
  const heading = el("header", el("h3", title), tools(source));
  return el(`section.card.${isWide ? "wide" : ""}`, { id: source.id }, heading, about && note(about), content);
}

/** Shows the first `first` of `items` through `draw`, with a button for more. It stays open under its `key`. */
function expandable(key, items, first, draw) {
  const box = el("div");
  function show(shown) {
    function onclick() {
      opened[key] = shown * 5;
      show(opened[key]);
      focusOn(box.querySelectorAll("li, tbody tr")[shown]);
    }
    const more = el("button.link.more", { onclick }, `Show more of the ${count(items.length)}`);
    box.replaceChildren(...present([draw(items.slice(0, shown)), shown < items.length && more]));
  }
  show(opened[key] ?? first);
  return box;
}

/** Something that the reader can open, and that stays open under its `key`. */
function disclosure(key, summary, ...content) {
  const ontoggle = ({ target }) => (opened[key] = target.open);
  const attributes = { open: opened[key] ? "" : null, ontoggle };
  return el("details", attributes, el("summary", { "data-key": key }, summary), content);
}

/** Columns are `[heading, row => content, class]`. On a phone each row becomes a block of labelled values. */
function table(key, rows, columns, first = 8) {
  const shown = columns.filter(Boolean);
  const head = () =>
    el(
      "tr",
      shown.map(([heading, , kind = ""]) => el(`th.${kind}`, heading)),
    );
  const line = (row) =>
    el(
      "tr",
      shown.map(([heading, content, kind = ""]) => el(`td.${kind}`, { "data-label": heading }, content(row))),
    );
  return expandable(key, rows, first, (some) => el("table.plain", el("thead", head()), el("tbody", some.map(line))));
}

function tile({ id, label, value, tone = "", ...attributes }, ...details) {
  const kind = attributes.onclick ? "button" : "div";
  const figure = el(`strong.${tone}`, { style: `--length:${value.length}` }, value);
  return el(`${kind}.tile`, { id, ...attributes }, el("span.label", label), figure, details);
}
