// The chosen period among its neighbours, and day by day.

const TREND_LENGTH = { week: 26, month: 24, quarter: 12, year: 12 };

function trendGrain(period) {
  if (period.grain !== "all") return period.grain;
  return periodsOf("month").length > TREND_LENGTH.month ? "year" : "month";
}

/** The window moves in whole lengths, so that a column stays under the pointer when it is chosen. */
function trendWindow(grain, period) {
  const all = periodsOf(grain);
  const length = TREND_LENGTH[grain];
  const later = all.includes(period) ? all.length - 1 - all.indexOf(period) : 0;
  const end = Math.max(all.length - Math.floor(later / length) * length, length);
  return all.slice(Math.max(0, Math.min(end, all.length) - length), end);
}

function trendColumn(view, { period, now, earlier, target }) {
  const { figure } = view;
  const yearBefore = earlier.at(-1);
  const mark = yearBefore.caveat ? null : yearBefore.figures?.[figure];
  const parts = [
    `${markedName(period)}: ${figureText(now, figure)}`,
    mark != null && `year before ${FIGURES[figure].format(mark)}`,
    target && `target ${money(target.target)}`,
  ];
  return {
    key: period.label,
    label: period.span === monthSpan(period.span) ? shortMonth(period.span) : period.label,
    text: present(parts).join(" · "),
    value: now?.[figure],
    mark,
    target: target?.target,
    isChosen: period === view.period,
    isPartial: period.is_partial,
    onclick: () => choose({ period: period.label }),
  };
}

/** The charted figure and its changes, and then the main others. */
function trendTable(figure, grain, rows) {
  const value = (name) => [FIGURES[name].label, ({ now }) => figureText(now, name)];
  const changes = rows[0].earlier.map(({ label }, index) => [
    `On ${label}`,
    ({ now, earlier }) => figureChange(figure, now, earlier[index].figures, earlier[index]),
  ]);
  const others = ["net_revenue", "gross_margin", "total_orders"].filter((name) => hasFigure(name) && name !== figure);
  const columns = [
    [capital(grain), ({ period }) => [periodName(period), period.is_partial && badge("part")], "text"],
    value(figure),
    ...changes,
    rows.some(({ target }) => target) && ["Of target", ({ target }) => percent(target?.attainment)],
    ...others.map(value),
  ];
  return [table("trend", rows.toReversed(), columns, rows.length), caveats(rows.flatMap(({ earlier }) => earlier))];
}

function trendCard(view) {
  const { period, where, figure } = view;
  const grain = trendGrain(period);
  const rows = trendWindow(grain, period).map((each) => ({
    period: each,
    now: figuresOf(each.span, where),
    earlier: comparisonsOf(each).map((other) => ({ ...other, figures: other.span && figuresOf(other.span, where) })),
    target: figure === "net_revenue" ? targetOf(each, where) : null,
  }));
  const columns = rows.map((row) => trendColumn(view, row));
  const legend = [
    columns.some((each) => each.mark != null) && ["mark", "Same days a year before"],
    columns.some((each) => each.target != null) && ["mark.target", "Target"],
    columns.some((each) => each.isPartial) && ["partial", "Part of a period"],
    columns.some((each) => each.value === undefined) && ["unknown", "Left out of this page"],
  ];
  const record = (each) => ({
    ...spanRecord(each.span, where),
    is_partial: each.is_partial,
    ...targetColumns(targetOf(each, where)),
  });
  return card(
    {
      id: "trend",
      title: `${FIGURES[figure].label} by ${grain}`,
      mart: martFor(rows[0].period, where, figure),
      csv: () => periodsOf(grain).map(record),
      scope: { period: { label: `by ${grain}` }, where },
      isWide: true,
    },
    columnChart(columns, legend),
    disclosure("trend as a table", "Show as a table", trendTable(figure, grain, rows)),
  );
}

function daysCard(view) {
  const { period } = view;
  const where = followed(view.where, "day");
  const heading = {
    id: "days",
    title: ["Net revenue by day", ignored(view, where)],
    mart: chosenDimension(where) ? "daily_breakdown" : "daily_sales",
    scope: { period, where },
    isWide: true,
  };
  const sheets = periodsIn("month", period.span).map(({ span }) => rankingOf(span, where, "day"));
  if (sheets.includes(undefined)) return card(heading, leftOut("The days of this choice are"));
  const sold = new Map(sheets.flatMap(({ rows }) => rows.map((row) => [row.day, row.net_revenue])));
  const [first, last] = coveredDays(period.span);
  const days = [];
  for (let day = first; day <= last; day = addDays(day, 1)) days.push(day);
  const columns = days.map((day) => ({
    key: day,
    label: period.grain === "week" ? weekday(day) : dayName(day).slice(0, -5),
    text: `${weekday(day)} ${dayName(day)}: ${sold.has(day) ? money(sold.get(day)) : "no sales"}`,
    value: sold.get(day) ?? 0,
  }));
  const csv = () => days.map((day) => ({ day, ...filterColumns(where), net_revenue: sold.get(day) ?? 0 }));
  return card({ ...heading, csv }, columnChart(columns));
}
