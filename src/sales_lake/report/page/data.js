// The figures that the page carries. sheets.py describes their form. `undefined` always means "left out".

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpack(document.getElementById("figures").textContent);
const { facts, settings } = data;

const lists = {};
for (const [name, { columns, rows, total }] of Object.entries(data.lists)) {
  const records = rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
  lists[name] = { rows: records, total, isWhole: rows.length === total };
}

/** Whether a list that is in order of `column`, newest first, has all its rows of `day`. */
const reaches = (list, column, day) => list.isWhole || day > list.rows.at(-1)[column];

const numberOf = {};
for (const [column, names] of Object.entries(data.names)) {
  numberOf[column] = new Map(Object.entries(names.by_number).map(([number, name]) => [name, Number(number)]));
}

const daysOf = (span) => span.split("/");
const periodsOf = (grain) => data.periods.filter((period) => period.grain === grain);

// A `where` has a name for each column that is filtered, such as `{category: "books"}`.
const without = (where, ...columns) =>
  Object.fromEntries(Object.entries(where).filter(([column]) => !columns.includes(column)));

const cutKey = (columns) => [...new Set(columns)].sort().join("/");
const cuts = new Map(data.cuts.map((cut) => [cutKey(cut.by), cut]));
const cutFor = (where, ...columns) => cuts.get(cutKey([...Object.keys(where), ...columns]));
const hasFigure = (figure) => cutFor({}).figures.includes(figure);

/** As much of `where` as a ranking of `column` can follow. Its later filters are given up first. */
function followed(where, column) {
  const choices = Object.keys(where).reduce(
    (some, filter) => some.flatMap((choice) => [choice, without(choice, filter)]),
    [where],
  );
  return choices.find((choice) => cutFor(choice, column));
}

const parsed = new Map();

/** A sheet's columns. Those of names are stored as steps from one number to the next. */
function parseSheet(key, text, nameCount) {
  const addUp = (steps, sum = 0) => steps.map((step) => (sum += step));
  if (!parsed.has(key))
    parsed.set(
      key,
      JSON.parse(text).map((cells, at) => (at < nameCount ? addUp(cells) : cells)),
    );
  return parsed.get(key);
}

/** Adds back the guesses that sheets.py took off, and turns hundredths into units. */
function restore(row, figures) {
  if (row.gross_revenue != null) row.gross_revenue += row.net_revenue;
  if (row.avg_order_value != null) {
    row.avg_order_value += Math.trunc((row.net_revenue + row.returned_amount) / (row.total_orders / 100));
  }
  for (const figure of figures) row[figure] &&= row[figure] / 100;
  return row;
}

/** The rows that have the names in `where`, from one kind of sheet. A lean row's other figures are undefined. */
function readRows(kind, span, cut, where) {
  const { by } = cut;
  if (!(span in cut[kind])) return undefined;
  const columns = parseSheet([kind, span, ...by].join("/"), cut[kind][span], by.length);
  const headings = [...by, ...cut.figures, "ranked", "isLeader"];
  const wanted = by.map((column) => (where[column] == null ? null : numberOf[column].get(where[column])));
  const rows = [];
  for (let index = 0; index < columns[0]?.length; index++) {
    if (!wanted.every((number, at) => number === null || number === columns[at][index])) continue;
    const row = {};
    headings.forEach((heading, at) => (row[heading] = columns[at]?.[index]));
    for (const column of by) row[column] = data.names[column].by_number[row[column]];
    rows.push(restore(row, cut.figures));
  }
  return rows;
}

/** All that the page knows of `span` in one cut. It `isWhole` if no name is missing. */
function readSheet(span, cut, where) {
  const [whole, lean, short] = ["whole", "lean", "short"].map((kind) => readRows(kind, span, cut, where));
  if (whole) return { rows: whole, isWhole: true };
  if (!lean) return short && { rows: short, isWhole: false };
  const namesOf = (row) => JSON.stringify(cut.by.map((column) => row[column]));
  const fuller = new Map(short?.map((row) => [namesOf(row), row]));
  return { rows: lean.map((row) => fuller.get(namesOf(row)) ?? row), isWhole: true };
}

const zeros = Object.fromEntries(cutFor({}).figures.map((figure) => [figure, figure.startsWith("avg_") ? null : 0]));
const NO_SALES = { ...zeros, isEmpty: true };

/** The figures of one span, under the filters of `where`. */
function figuresOf(span, where) {
  const cut = cutFor(where);
  const sheet = readSheet(span, cut, where);
  if (!sheet || sheet.rows.length) return sheet?.rows[0];
  const isKnown = sheet.isWhole || cut.by.some((column) => rankingOf(span, where, column)?.isWhole);
  return isKnown ? NO_SALES : undefined;
}

/**
 * The values of `column` by net revenue, each with its `name` and `rank`, under the other filters of `where`.
 * Unless it `isWhole`, it has only the true top, and without ranks the worst of those below zero.
 */
function rankingOf(span, where, column) {
  const cut = cutFor(where, column);
  const sheet = readSheet(span, cut, without(where, column));
  if (!sheet) return undefined;
  const rows = sheet.rows.sort((a, b) => b.net_revenue - a.net_revenue);
  rows.forEach((row, index) => {
    row.name = row[column];
    row.rank = row.net_revenue === rows[index - 1]?.net_revenue ? rows[index - 1].rank : index + 1;
  });
  const isAcross = column !== cut.by.at(-1);
  if (sheet.isWhole || (isAcross ? rows[0]?.isLeader : rows.length === (rows[0]?.ranked ?? 0))) {
    return { rows, total: rows.length, isWhole: true };
  }
  if (isAcross) return undefined;
  const worst = rows
    .slice(data.top)
    .slice(-data.bottom)
    .filter((row) => row.net_revenue < 0);
  const unranked = worst.map((row) => ({ ...row, rank: null }));
  return { rows: [...rows.slice(0, data.top), ...unranked], total: rows[0].ranked, isWhole: false };
}
