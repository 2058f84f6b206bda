// CSV files of what the cards show.

const MAX_NAME_PART = 40;

/** A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

/** Such as `sales-markets-2026-03-books.csv`. */
function fileName(id, { period, where = {} }) {
  const parts = ["sales", id, period?.label, ...choiceNames(where)].filter(Boolean);
  const plain = (part) => (part.match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, MAX_NAME_PART);
  return `${parts.map(plain).join("-")}.csv`;
}

function download(id, records, scope = {}) {
  const hasMoney = Object.keys(records[0]).some((column) => column.includes("revenue"));
  const { currency } = settings;
  const rows = hasMoney && currency ? records.map((record) => ({ ...record, currency })) : records;
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  const file = new Blob(["\ufeff", text], { type: "text/csv" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = fileName(id, scope);
  link.click();
}

/** The columns that say which filters a downloaded row is under. */
function filterColumns(where) {
  const own = chosenDimension(where);
  return {
    category: where.category ?? "All",
    market: where.country ?? "All",
    ...(own && { [`by_${own.dimension}`]: where[own.column] }),
  };
}

/** The same, with the days that its figures cover. */
function spanColumns(span, where) {
  const [first_day, last_day] = coveredDays(span);
  return { first_day, last_day, ...filterColumns(where) };
}

function figureColumns(figures, names = shownFigures) {
  const heading = (name) => (FIGURES[name].isRate ? `${name}_percent` : name);
  return Object.fromEntries(
    names.map((name) => [heading(name), figures?.[name] === undefined ? "left out" : figures[name]]),
  );
}

const spanRecord = (span, where) => ({
  period: spanName(span),
  ...spanColumns(span, where),
  ...figureColumns(figuresOf(span, where)),
});
