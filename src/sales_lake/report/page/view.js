// What the reader has chosen. It lives in the address, so that a link, a bookmark and Back all work.

const GRAINS = ["week", "month", "quarter", "year", "all"];

const measureFigure = ({ name, is_money }) => [
  `measure_${name}`,
  { label: capital(spaced(name)), format: is_money ? money : count, better: 0 },
];

const FIGURES = {
  net_revenue: { label: "Net revenue", format: money },
  gross_margin: { label: "Gross margin", format: money },
  total_orders: { label: "Orders", format: count },
  avg_order_value: { label: "Average order", format: money },
  gross_revenue: { label: "Gross revenue", format: money },
  units: { label: "Units", format: count },
  avg_discount: {
    label: "Average discount",
    format: (value) => (value == null ? NONE : `${money(value)}%`),
    isRate: true,
    better: -1,
  },
  returned_amount: { label: "Returns", format: money, better: -1 },
  ...Object.fromEntries(data.measures.map(measureFigure)),
};
const shownFigures = Object.keys(FIGURES).filter(hasFigure);

/** One of the figures from `figuresOf`, as text. */
const figureText = (figures, name) =>
  figures?.[name] === undefined ? "left out" : FIGURES[name].format(figures[name]);

const lastWhole = (grain) => periodsOf(grain).findLast((period) => !period.is_partial);
const latest = (grain) => lastWhole(grain) ?? periodsOf(grain).at(-1);
const periodCalled = (label) => data.periods.find((period) => period.label === label);

function periodName({ grain, label, span }) {
  if (grain === "all") return "All time";
  if (grain === "month" && !label.includes("P")) return longMonth(span);
  const [year, part] = label.split("-");
  if (!part) return label;
  return `${part.replace(/^W0?/, "Week ").replace(/^P0?/, "Period ")}${grain === "quarter" ? "" : ","} ${year}`;
}

const markedName = (period) => `${periodName(period)}${period.is_partial ? " (part)" : ""}`;

/** A span by the name of the period that it is, or else by its days. */
function spanName(span) {
  const period = data.periods.find((period) => period.span === span);
  return period ? periodName(period) : dayRange(...daysOf(span));
}

/** A span's first and last day, as far as there are sales. */
function coveredDays(span) {
  const [first, last] = daysOf(span);
  return [first > facts.first_day ? first : facts.first_day, last < facts.last_day ? last : facts.last_day];
}

/** The periods of a grain that share a day with the sales of `span`. */
function periodsIn(grain, span) {
  const [first, last] = coveredDays(span);
  return periodsOf(grain).filter((period) => daysOf(period.span)[1] >= first && daysOf(period.span)[0] <= last);
}

/** The usual comparisons of a period. One has no `span` if it was dropped, and a `caveat` if it is not like for like. */
function comparisonsOf(period) {
  const previous = { key: "previous", label: `${period.grain} before`, span: period.previous };
  const year = { key: "year", label: "year before", span: period.year_before };
  const caveat = `Sales start on ${dayName(facts.first_day)}, so the earlier period is incomplete.`;
  return ({ all: [], year: [year] }[period.grain] ?? [previous, year]).map((comparison) => ({
    ...comparison,
    caveat: comparison.span && comparison.span < facts.first_day ? caveat : null,
  }));
}

const possibleComparisons = (period) => comparisonsOf(period).filter(({ span }) => span);

/** A comparison with any other period, as a whole. */
function comparisonWith(other, period) {
  const partial = [period, other].find((each) => each.is_partial);
  const caveat = partial && `${periodName(partial)} has sales only for ${dayRange(...coveredDays(partial.span))}.`;
  return { key: other.label, label: periodName(other), span: other.span, caveat };
}

function readView() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const unknown = [];
  function known(parameter, find) {
    const found = asked.has(parameter) ? find(asked.get(parameter)) : null;
    if (asked.has(parameter) && !found) unknown.push(`the ${parameter.replace("by-", "")} “${asked.get(parameter)}”`);
    return found || null;
  }
  const period = known("period", periodCalled) ?? lastWhole("month") ?? lastWhole("week") ?? latest("month");

  const where = {};
  for (const { column, parameter, dimension } of FILTERS) {
    const isFree = !dimension || !chosenDimension(where);
    if (known(parameter, (name) => isFree && numberOf[column].has(name))) where[column] = asked.get(parameter);
  }
  for (const parameter of asked.keys()) {
    const isStrange = parameter.startsWith("by-") && !FILTERS.some((filter) => filter.parameter === parameter);
    if (isStrange) known(parameter, () => null);
  }

  function against() {
    const other = periodCalled(asked.get("against"));
    if (other && other !== period && other.grain === period.grain) return comparisonWith(other, period);
    const usual = possibleComparisons(period);
    return usual.find(({ key }) => key === asked.get("against")) ?? usual[0];
  }
  return {
    period,
    where,
    figure: known("chart", (name) => hasFigure(name) && name) ?? "net_revenue",
    against: period && against(),
    movers: asked.get("movers"),
    day: known("day", (day) => /^\d{4}-(0[1-9]|1[0-2])-\d\d$/.test(day) && day),
    tab: asked.get("tab") === "health" || !period ? "health" : "sales",
    unknown,
  };
}

/** The period is always written, so that a link shows the same one after the next build. */
function addressWith(changes) {
  const asked = new URLSearchParams(location.hash.slice(1));
  for (const [parameter, value] of Object.entries({ period: readView().period?.label, ...changes })) {
    if (value == null) asked.delete(parameter);
    else asked.set(parameter, value);
  }
  return `#${asked}`;
}

function choose(changes) {
  savePlace();
  history.pushState(history.state, "", addressWith(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}
