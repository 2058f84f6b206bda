// Why net revenue changed, from revenue_bridge: a waterfall from the earlier month to this one.

const EFFECTS = {
  price: "What each unit fetched",
  volume: "How many units sold",
  mix: "Cheaper or dearer products",
  assortment: "Products that came or went",
};
const MONTHS_BACK = { previous: 1, year: 12 };
// Of the range that the steps cover. The totals are drawn from this far below it.
const LEAD_IN = 0.35;

/** Steps are `{name, about, from, to}`, and a total has no `from`. The axis leaves zero out, or steps would be slivers. */
function waterfall(steps) {
  const levels = steps.map(({ to }) => to);
  const lowest = Math.min(...levels);
  const highest = Math.max(...levels);
  const cutAt = lowest - LEAD_IN * (highest - lowest || lowest);
  const isCut = cutAt > 0 && lowest > 0;
  const start = isCut ? cutAt : Math.min(0, lowest);
  const position = (value) => (100 * (Math.max(value, start) - start)) / (Math.max(highest, 0) - start || 1);

  function line({ name, about, amount, from, to }) {
    const isTotal = from === undefined;
    const left = position(Math.min(from ?? 0, to));
    const right = position(Math.max(from ?? 0, to));
    const kind = isTotal ? `whole.${isCut ? "cut" : ""}` : amount < 0 ? "negative" : "positive";
    return el(
      `li.${isTotal ? "sum" : ""}`,
      el("span.name", name),
      el("span.amount", isTotal ? money(amount) : signedMoney(amount)),
      el("span.about", about),
      el(
        "span.lane",
        el(`i.${kind}`, { style: `left:${left}%;width:${right - left}%` }),
        el("i.joint", { style: `left:${position(to)}%` }),
      ),
    );
  }
  return [el("ol.waterfall", steps.map(line)), isCut && note("The bars of the two totals do not start at zero.")];
}

function bridgeSteps(row, earlierMonth) {
  const total = (month, amount) => ({ name: shortMonth(month), amount, to: amount });
  const steps = [total(earlierMonth, row.revenue_before)];
  for (const [effect, about] of Object.entries(EFFECTS)) {
    const from = steps.at(-1).to;
    steps.push({ name: capital(effect), about, amount: row[effect], from, to: from + row[effect] });
  }
  return [...steps, total(row.month, row.net_revenue)];
}

/** The bridge is by calendar month, so a period of a retail calendar shows the month that holds its middle. */
function bridgeCard(view) {
  const { period, against } = view;
  const usual = possibleComparisons(period).find(({ span }) => span === against?.span);
  if (!lists.bridges.total || period.grain !== "month" || !usual) return false;
  const month = monthOf(addDays(daysOf(period.span)[0], 14));
  const earlierMonth = addMonths(month, -MONTHS_BACK[usual.key]);
  const where = "category" in view.where ? { category: view.where.category } : {};
  const { level, name } = levelOf(where);
  const rows = lists.bridges.rows.filter((row) => row.month === month && row.against === usual.key);
  const row = rows.find((each) => each.level === level && each.name === name);
  const heading = {
    id: "bridge",
    title: [
      "Why revenue changed",
      period.span !== monthSpan(month) && badge("By calendar month"),
      ignored(view, where),
    ],
    mart: "revenue_bridge",
    scope: { period, where },
    isWide: true,
  };
  const isKnown = row || level === "all" || reaches(lists.bridges, "month", month);
  if (!isKnown) return card(heading, leftOut("The causes for this category are"));
  if (row?.price == null) return false;
  const about = row.is_partial
    ? `Not like for like, so volume has the missing days too. It sets ${dayRange(...coveredDays(monthSpan(month)))} against ${dayRange(...coveredDays(monthSpan(earlierMonth)))}.`
    : `Net revenue changed by ${signedMoney(toCents(row.net_revenue - row.revenue_before))}.`;
  const title = [heading.title, row.is_partial && badge("Part of a month")];
  const isWithCategories = level === "all" && reaches(lists.bridges, "month", month);
  const csv = () => (isWithCategories ? rows : [row]);
  return card({ ...heading, title, about, csv }, waterfall(bridgeSteps(row, earlierMonth)));
}
