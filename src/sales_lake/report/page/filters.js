// What the sales can be narrowed to: a category, a market, and one value of one of the user's own dimensions.

function dimensionFilter({ name, is_level }) {
  return {
    column: `dimension ${name}`,
    parameter: `by-${name}`,
    id: `by-${name}`,
    title: `By ${spaced(name)}`,
    everything: `Any ${spaced(name)}`,
    dimension: name,
    level: is_level ? name : null,
  };
}

/** Each has its `parameter` in the address, the `id` and `title` of its ranking, and any `level` in period_totals. */
const FILTERS = [
  {
    column: "category",
    parameter: "category",
    id: "categories",
    title: "Categories",
    everything: "All categories",
    level: "category",
  },
  {
    column: "country",
    parameter: "market",
    id: "markets",
    title: "Markets",
    everything: "All markets",
    level: "country",
  },
  ...data.dimensions.toSorted((a, b) => b.is_level - a.is_level).map(dimensionFilter),
];

const filterOf = (column) => FILTERS.find((filter) => filter.column === column);
const chosenFilters = (where) => Object.keys(where).map(filterOf);
const chosenDimension = (where) => chosenFilters(where).find((filter) => filter.dimension);
const hasVariety = ({ column }) => data.names[column].total > 1;
const choiceName = ({ dimension }, name) => (dimension ? `${spaced(dimension)}: ${name}` : name);
const choiceNames = (where) => chosenFilters(where).map((filter) => choiceName(filter, where[filter.column]));

/** The changes to the address that set a filter, or that clear it if `name` is null. */
function filtering(filter, name) {
  const rivals = filter.dimension ? FILTERS.filter((other) => other.dimension) : [];
  return { ...Object.fromEntries(rivals.map((other) => [other.parameter, null])), [filter.parameter]: name };
}

/** The `level` and `name` under which the marts have this choice, if they have it. */
function levelOf(where) {
  const [filter, another] = chosenFilters(where);
  if (!filter) return { level: "all", name: "All" };
  return filter.level && !another ? { level: filter.level, name: where[filter.column] } : null;
}

/** The table that has the figures of a period, under `where`. A name of null stands for all of them. */
function martFor(period, where, figure = "net_revenue") {
  const isMeasure = figure.startsWith("measure_");
  if (period.grain !== "all" && levelOf(where) && !isMeasure) return "period_totals";
  const isCalendarMonth = period.span === monthSpan(period.span);
  return `${isCalendarMonth ? "monthly" : "daily"}_${isMeasure || chosenDimension(where) ? "breakdown" : "sales"}`;
}
