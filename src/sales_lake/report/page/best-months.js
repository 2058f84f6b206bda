// sales_summary: the best months of each category and market in the recent window.

function bestMonthsCard(view) {
  const { rows, total, isWhole } = lists.best_months;
  if (!total) return false;
  const where = without(view.where, chosenDimension(view.where)?.column);
  const chosen = rows.filter((row) => Object.entries(where).every(([column, name]) => row[column] === name));
  const end = settings.as_of ? dayName(settings.as_of) : "the last build";
  const heading = {
    id: "best-months",
    title: ["Best recent months", ignored(view, where)],
    about: [
      `By gross revenue, in the ${settings.window_days} days up to ${end}, whichever period is chosen above.`,
      !isWhole && ` Only the ${count(rows.length)} largest of ${count(total)} are in this page.`,
    ],
    mart: "sales_summary",
    scope: { where },
    isWide: true,
  };
  if (!chosen.length) {
    const nothing = message("There were no sales for this choice in those days.");
    return card(heading, isWhole ? nothing : leftOut("The months of this choice are"));
  }
  const columns = [
    ["Category", (row) => row.category, "text"],
    ["Market", (row) => row.country, "text"],
    ["Month", (row) => [shortMonth(row.month), row.is_partial && badge("part")], "text"],
    ["Rank in category", (row) => count(row.revenue_rank)],
    ["Orders", (row) => count(row.total_orders)],
    ["Gross revenue", (row) => money(row.gross_revenue)],
    ["Net revenue", (row) => money(row.net_revenue)],
  ];
  return card({ ...heading, csv: () => chosen }, table("best-months", chosen, columns, 5));
}
