// New and returning customers, and cohorts. They are counted by calendar month, over all the sales.

const MONTHS_SHOWN = 13;

const cohorts = Map.groupBy(lists.cohorts.rows, (row) => row.cohort_month);
const cameBack = new Map(lists.came_back?.rows.map((row) => [row.cohort_month, row.customers]));

function customersCard(view, months) {
  const [first, last] = daysOf(view.period.span).map(monthOf);
  const columns = months.map((row) => ({
    key: row.month,
    label: shortMonth(row.month),
    text:
      `${longMonth(row.month)}${row.is_partial ? " (part)" : ""}: ${plural(row.active_customers, "customer")} · ` +
      `${count(row.returning_customers)} returning, who spent ${money(row.returning_net_revenue)} · ` +
      `${count(row.new_customers)} new, who spent ${money(row.new_net_revenue)}`,
    value: row.active_customers,
    part: row.returning_customers,
    isChosen: first === last && row.month === last,
    isPartial: row.is_partial,
  }));
  const legend = [
    ["part", "Returning"],
    ["bar", "New"],
    months.some((row) => row.is_partial) && ["partial", "Part of a month"],
  ];
  return card(
    {
      id: "customers",
      title: ["Customers by month", ignored(view, {})],
      mart: "monthly_customers",
      csv: () => lists.customers.rows.toReversed(),
      isWide: true,
    },
    el("div.stacked", columnChart(columns, legend)),
  );
}

/** A row for each of `months`, newest first, with a cell for each later month up to the end of the sales. */
function cohortsTable(months) {
  const lastMonth = monthOf(facts.last_day);
  const isLastPartial = lists.customers.rows.some((row) => row.month === lastMonth && row.is_partial);
  const ages = [];
  while (addMonths(months.at(-1), ages.length) < lastMonth) ages.push(ages.length + 1);
  const laterRows = months.flatMap((month) => cohorts.get(month)).filter((row) => row.months_since > 0);
  const highest = largestOf([0.01, ...laterRows.map((row) => row.retention)]);

  function cell(cohort, age) {
    const month = addMonths(cohort, age);
    if (month > lastMonth) return el("td");
    const found = cohorts.get(cohort).find((row) => row.months_since === age);
    const { retention, active_customers } = found ?? { retention: 0, active_customers: 0 };
    return el(
      "td.heat",
      { title: longMonth(month), style: `--heat:${retention / highest}` },
      wholePercent(retention),
      month === lastMonth && isLastPartial && "*",
      " ",
      el("small", count(active_customers)),
    );
  }
  function line(cohort) {
    const size = cohorts.get(cohort)[0].active_customers;
    const returned = cohort < lastMonth ? cameBack.get(cohort) : null;
    return el(
      "tr",
      el("th", shortMonth(cohort)),
      el("td", count(size)),
      el("td", wholePercent(ratio(returned, size)), " ", returned != null && el("small", count(returned))),
      ages.map((age) => cell(cohort, age)),
    );
  }
  const headings = ["First bought", "Customers", "Came back", ...ages].map((heading) => el("th", heading));
  const grid = el("table.cohorts", el("thead", el("tr", headings)), el("tbody", months.map(line)));
  return [
    el("div.scroll", { tabindex: 0, "data-key": "cohorts" }, grid),
    isLastPartial && note("* Only part of that month is in."),
  ];
}

function cohortsCard(view, chosenMonth) {
  const isShown = (month) => month <= chosenMonth && reaches(lists.cohorts, "cohort_month", month);
  const months = [...cohorts.keys()].filter(isShown);
  const heading = {
    id: "cohorts",
    title: ["Who comes back", ignored(view, {})],
    mart: "customer_cohorts",
    about:
      "Of the customers who first bought in a month, how many ever came back, and how many bought 1, 2, 3… months later.",
    isWide: true,
  };
  if (!months.length && !lists.cohorts.isWhole) return card(heading, leftOut("These cohorts are"));
  if (!months.length || months.at(-1) === monthOf(facts.last_day)) return false;
  const csv = () =>
    months.flatMap((month) => cohorts.get(month).map((row) => ({ ...row, ever_came_back: cameBack.get(month) })));
  return card({ ...heading, csv }, expandable("cohorts", months, MONTHS_SHOWN - 1, cohortsTable));
}

function customerSection(view) {
  const lastMonth = monthOf(coveredDays(view.period.span)[1]);
  const months = lists.customers.rows
    .filter((row) => row.month <= lastMonth)
    .slice(0, MONTHS_SHOWN)
    .reverse();
  return (
    months.length > 0 && [
      el("header.wide", el("h2", "Customers"), note(`By calendar month, up to ${longMonth(lastMonth)}`)),
      customersCard(view, months),
      cohortsCard(view, lastMonth),
    ]
  );
}
