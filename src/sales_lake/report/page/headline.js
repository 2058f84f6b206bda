// The top of the page: the chosen period in figures, against earlier ones.

const MOST_TILES_IN_A_ROW = 5;

function selection(where) {
  const own = chosenDimension(where);
  const usual = `${where.category ?? "All categories"} in ${where.country ?? "all markets"}`;
  return own ? `${usual}, for the ${spaced(own.dimension)} ${where[own.column]}` : usual;
}

/** How a figure has changed since one comparison. A rate changes by points. */
function figureChange(name, now, earlier, { caveat }) {
  const { isRate, better } = FIGURES[name];
  const value = now?.[name];
  const before = earlier?.[name];
  if (!isRate) return change(growth(value, before), { caveat, better });
  const format = (points) => (points == null ? NONE : `${signedMoney(points)} pts`);
  return change(value == null || before == null ? null : value - before, { caveat, better, format });
}

/** Why the chosen period, or what it is compared with, has no count of orders. */
function ordersNote({ period, where }, now) {
  const lacksOrders = ({ span }) => figuresOf(span, where)?.total_orders === null;
  if (now.total_orders === undefined || ![period, ...possibleComparisons(period)].some(lacksOrders)) return null;
  const own = chosenDimension(where);
  if (own) {
    const counted = `Orders are counted by ${spaced(own.dimension)} only`;
    if (!own.level) return `${counted} if that is in sales_levels.`;
    return levelOf(where) ? `${counted} for whole periods.` : `${counted} over all categories and markets.`;
  }
  if (now.total_orders !== null) return "An order can span days, so orders are compared only with whole periods.";
  if (period.grain === "all") return "An order can span years, so orders are not counted over all time. Choose a year.";
  return "An order can span days, so for a category in one market, orders are counted only by calendar month.";
}

function figureTile(view, name, now) {
  const { label, format } = FIGURES[name];
  if (now[name] === undefined)
    return tile({ id: name, label, value: NONE }, el("span.against", "Left out of this page"));

  function comparisonLine(comparison) {
    const earlier = figuresOf(comparison.span, view.where);
    return el(
      "span.against",
      { title: `${spanName(comparison.span)}: ${figureText(earlier, name)}` },
      earlier?.[name] === undefined ? "Left out" : figureChange(name, now, earlier, comparison),
      ` vs ${comparison.label}`,
    );
  }
  const rate = name === "gross_margin" ? ratio(now.gross_margin, now.net_revenue) : null;
  return tile(
    {
      id: name,
      label: [label, rate != null && el("span.rate", percent(rate))],
      title: format(now[name]),
      value: atAGlance(now[name], format),
      "aria-pressed": name === view.figure,
      onclick: () => choose({ chart: name }),
    },
    possibleComparisons(view.period).map(comparisonLine),
  );
}

function figureTiles(view, now, target) {
  const [netRevenue, ...others] = shownFigures.map((name) => figureTile(view, name, now));
  const tiles = present([netRevenue, target && attainmentTile(target), others]);
  const rowCount = Math.ceil(tiles.length / MOST_TILES_IN_A_ROW);
  const aboutOrders = ordersNote(view, now);
  return [
    el("div.tiles", { style: `--count:${Math.ceil(tiles.length / rowCount)}` }, tiles),
    aboutOrders && note(aboutOrders),
    caveats(comparisonsOf(view.period)),
  ];
}

function headline(view) {
  const { period, where } = view;
  const now = figuresOf(period.span, where);
  const earlierSpans = possibleComparisons(period).map(({ span }) => span);
  const dropped = comparisonsOf(period).filter(({ span }) => !span);
  const target = targetOf(period, where);
  const csv = () => [
    { ...spanRecord(period.span, where), ...targetColumns(target) },
    ...earlierSpans.map((span) => spanRecord(span, where)),
  ];
  return el(
    "section.wide",
    { id: "headline" },
    el(
      "header",
      el("h2", periodName(period), period.is_partial && badge("Part of the period")),
      tools({ id: "summary", csv, scope: view }),
    ),
    note(
      `${selection(where)}, ${dayRange(...coveredDays(period.span))}. `,
      earlierSpans.length > 0 && `Compared with ${earlierSpans.map(spanName).join(" and ")}. `,
      dropped.length > 0 &&
        `The sales start on ${dayName(facts.first_day)}, too late to compare with the ${dropped.map(({ label }) => label).join(" or the ")}. `,
    ),
    !now && leftOut("The figures for this choice are"),
    now?.isEmpty &&
      message("There were no sales or returns for this choice.", target && ` Its target is ${money(target.target)}.`),
    now && !now.isEmpty && figureTiles(view, now, target),
  );
}
