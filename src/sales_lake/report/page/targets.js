// Net revenue against its targets, from period_targets.

const targetsByPeriod = Map.groupBy(lists.targets.rows, (row) => `${row.grain} ${row.first_day}`);
const targetsIn = (period) => targetsByPeriod.get(`${period.grain} ${daysOf(period.span)[0]}`) ?? [];

function targetOf(period, where) {
  const wanted = levelOf(where);
  return wanted && targetsIn(period).find((row) => row.level === wanted.level && row.name === wanted.name);
}

/** It stands beside net revenue. A running period has its sales so far, against the target of all of it. */
function attainmentTile(row) {
  const width = 100 * Math.max(0, Math.min(row.attainment, 1));
  return tile(
    { id: "attainment", label: ["Of target", row.is_partial && badge("So far")], value: percent(row.attainment) },
    el("span.meter", el(`i.${row.is_partial ? "partial" : ""}`, { style: `width:${width}%` })),
    el("span.against", { title: `Variance: ${signedMoney(row.variance)}` }, `Target ${money(row.target)}`),
  );
}

const targetColumns = (row) => (row ? { target: row.target, variance: row.variance, attainment: row.attainment } : {});

function targetsCard(view) {
  const { period } = view;
  const rows = targetsIn(period).filter((row) => row.level !== "all");
  const nameCount = targetsIn(period)[0]?.names_in_period;
  if (!nameCount) return false;
  const heading = {
    id: "targets",
    title: ["Against target", rows[0]?.is_partial && badge("So far"), ignored(view, {})],
    mart: "period_targets",
    scope: { period },
  };
  if (rows.length < nameCount) return card(heading, leftOut("The targets of each name are"));

  const column = FILTERS.find(({ level }) => level === rows[0].level)?.column;
  const line = (row) => ({
    ...asChoice(view, column, row.name),
    size: row.attainment ?? 0,
    isPartial: row.is_partial,
    amount: percent(row.attainment),
    aside: change(row.variance, { format: signedMoney, better: row.is_partial ? 0 : 1 }),
    details: `${money(row.net_revenue)} of ${money(row.target)}`,
  });
  const [first_day, last_day] = coveredDays(period.span);
  const csv = () => rows.map(({ names_in_period, ...row }) => ({ ...row, first_day, last_day }));
  const about = rows[0].is_partial
    ? `Net revenue of ${dayRange(first_day, last_day)}, against the target of the whole ${period.grain}.`
    : "Net revenue as a share of its target. The largest shortfall is first.";
  const largest = largestOf([1, ...rows.map((row) => row.attainment)]);
  return card(
    { ...heading, about, csv },
    expandable("targets", rows, data.top, (some) => barList(some.map(line), largest)),
  );
}
