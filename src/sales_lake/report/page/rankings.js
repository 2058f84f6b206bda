// Who sold most: categories, markets, the user's own dimensions, and regions.

/** The view as a ranking of `column` sees it: with only the filters that it follows, and never its own. */
const narrowed = (view, column) => ({ ...view, where: without(followed(view.where, column), column) });

/** Net revenue in the span that the view compares with, by name. It is undefined where that is left out. */
function earlierRevenue({ against, where }, column) {
  const ranking = against && rankingOf(against.span, where, column);
  const found = new Map(ranking?.rows.map((row) => [row.name, row.net_revenue]));
  return (name) => found.get(name) ?? (ranking?.isWhole ? 0 : undefined);
}

/** Turns a ranking's rows into those of a bar list, with their share and their growth. */
function describer(view, column) {
  const scope = narrowed(view, column);
  const total = figuresOf(view.period.span, scope.where)?.net_revenue;
  const before = earlierRevenue(scope, column);
  return (row) => {
    const share = ratio(row.net_revenue, total);
    const margin = ratio(row.gross_margin, row.net_revenue);
    return {
      ...asChoice(view, column, row.name),
      rank: row.rank,
      size: row.net_revenue,
      amount: money(row.net_revenue),
      aside: view.against && change(growth(row.net_revenue, before(row.name)), view.against),
      details: [share != null && `${percent(share)} share`, margin != null && `${percent(margin)} margin`],
    };
  };
}

/** The heading under which a downloaded row has the name that was ranked. */
const nameHeading = (column) => ({ category: "category", country: "market", region: "region" })[column] ?? "name";

function rankingRecords(scope, column, ranking) {
  const { period, where, against } = scope;
  const before = earlierRevenue(scope, column);
  const figures = shownFigures.filter((name) => cutFor(where, column).figures.includes(name));
  return ranking.rows.map((row) => ({
    ...spanColumns(period.span, where),
    [nameHeading(column)]: row.name,
    rank: row.rank,
    out_of: ranking.total,
    ...figureColumns(row, figures),
    ...(against && { compared_with: spanName(against.span), earlier_net_revenue: before(row.name) ?? "left out" }),
  }));
}

/** The table that has a figure for each name of `column`. */
const rankedMart = ({ period, where }, column) => martFor(period, { ...where, [column]: null });

function rankingCard(view, { column, id, title, mart }) {
  const scope = narrowed(view, column);
  const heading = { id, title: [title, ignored(view, scope.where)], mart: mart ?? rankedMart(scope, column), scope };
  const ranking = rankingOf(view.period.span, scope.where, column);
  if (!ranking) return card(heading, leftOut("This ranking is"));
  if (!ranking.total) return false;
  const { rows, total, isWhole } = ranking;
  const describe = describer(view, column);
  const largest = largestOf(rows.map((row) => row.net_revenue));
  // The worst losses and the reader's own choice are shown wherever they rank.
  const worst = rows.slice(-data.bottom).filter((row) => row.net_revenue < 0);
  function draw(top) {
    const isShown = (row, index) => index < top.length || worst.includes(row) || row.name === view.where[column];
    return barList(rows.filter(isShown).map(describe), largest);
  }
  const about = [
    `Net revenue${view.against ? `, and its change against ${spanName(view.against.span)}` : ""}.`,
    !isWhole && ` The top ${data.top} of ${count(total)}: the rest are left out, to keep this page small.`,
  ];
  return card(
    { ...heading, about, csv: () => rankingRecords(scope, column, ranking) },
    isWhole ? expandable(id, rows, data.top, draw) : draw(rows),
  );
}

function regionsCard(view) {
  const hasRegions = [...numberOf.region.keys()].some((name) => name !== "Unknown");
  return (
    hasRegions && rankingCard(view, { column: "region", id: "regions", title: "Regions", mart: "sales_countries" })
  );
}
