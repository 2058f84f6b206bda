// The tab of data health: warnings, freshness, rows that do not count, days that changed, and builds.

const dayColumn = (heading, column) => [heading, (row) => dayName(row[column]), "text"];
const numberColumn = (heading, column, format = count) => [heading, (row) => format(row[column])];
const IN_FILES = [
  numberColumn("Rows", "row_count"),
  numberColumn("Files", "files"),
  ["Most are in", (row) => row.path, "text.long"],
];

const checkTile = ({ isFine, detail, ...check }) =>
  tile({ ...check, tone: isFine ? "" : "warn" }, el("span.against", detail));

/** A card for one of the page's lists, unless that is empty. */
function listCard(list, { about, columns, record = (row) => row, ...heading }) {
  if (!list.total) return false;
  const csv = () => list.rows.map(record);
  return card(
    { ...heading, about: [about, shortened(list)], csv, isWide: true },
    table(heading.id, list.rows, columns),
  );
}

const warningsCard = () =>
  listCard(lists.warnings, {
    id: "warnings",
    title: "Warnings",
    about: "Each stays until a build looks again and no longer finds it.",
    mart: "build_runs",
    columns: [
      ["Warning", (row) => row.message, "text.prose"],
      ["Given on", (row) => moment(row.warned_at), "short"],
    ],
    record: (row) => ({ ...row, warned_at: new Date(row.warned_at).toISOString() }),
  });

const sourcesCard = () =>
  newestSales.length > 1 &&
  newestSales.some((sale) => hasStopped(sale)) &&
  listCard(lists.newest_sales, {
    id: "sources",
    title: "Newest sale of each source",
    about: "At least one source has no recent sale.",
    mart: "daily_breakdown",
    columns: [
      ["Source", (row) => row.source, "text"],
      dayColumn("Newest sale", "last_day"),
      ["Age", (row) => el(`span.${hasStopped(row) ? "warn" : ""}`, plural(ageInDays(row), "day"))],
    ],
    record: ({ source, last_day }) => ({ source, last_day }),
  });

const frozenCard = () =>
  listCard(lists.frozen, {
    id: "frozen",
    title: "Frozen days that differ",
    about: "The report keeps their figures, though the files now say otherwise.",
    mart: "frozen_changes",
    columns: [
      dayColumn("Day", "day"),
      numberColumn("Net revenue kept", "frozen_net_revenue", money),
      numberColumn("In the files", "lake_net_revenue", money),
      numberColumn("Rows kept", "frozen_rows"),
      numberColumn("Rows in the files", "lake_rows"),
    ],
  });

const rejectionsCard = () =>
  listCard(lists.rejections, {
    id: "rejections",
    title: "Rejected rows",
    about: "These are in no figure.",
    mart: "rejected_rows",
    columns: [["Reason", (row) => capital(row.reason), "text"], ...IN_FILES],
  });

const unmatchedCard = () =>
  listCard(lists.unmatched, {
    id: "unmatched",
    title: "Rows with no match",
    about: "A lookup lacks their key, so they count as Unknown or wait for it.",
    mart: "unmatched_keys",
    columns: [["Lookup", (row) => row.lookup, "text"], ...IN_FILES],
  });

const gapsCard = () =>
  listCard(lists.gaps, {
    id: "gaps",
    title: "Days without sales",
    about: "The longest runs first.",
    mart: "daily_sales",
    columns: [
      ["When", (row) => `${weekday(row.first_day)} ${dayRange(row.first_day, row.last_day)}`, "text"],
      numberColumn("Days", "days"),
    ],
    record: ({ first_day, last_day, days }) => ({ first_day, last_day, days }),
  });

function buildResult({ status, failed_nodes, warnings }) {
  if (status !== "success") return el("span.bad", capital(status), failed_nodes && `: ${failed_nodes}`);
  return warnings ? el("span.warn", `Built, with ${plural(warnings, "warning")}`) : el("span.good", "Success");
}

function buildsCard() {
  const columns = [
    ["Started", (row) => moment(row.started_at), "text"],
    ["Result", buildResult, "text.long"],
    numberColumn("Files read", "files_read"),
    numberColumn("Rows read", "rows_read"),
    numberColumn("Checks passed", "tests_passed"),
    numberColumn("Seconds", "seconds"),
  ];
  const heading = { id: "builds", title: "Latest builds", mart: "build_runs", isWide: true };
  return card(heading, table("builds", lists.builds.rows, columns, 5));
}

function healthTab(view) {
  return [
    el("header.wide", el("h2", "Data health"), note("For all periods, categories and markets")),
    el("div.tiles.wide", healthChecks().map(checkTile)),
    warningsCard(),
    sourcesCard(),
    restatedCard(view),
    frozenCard(),
    rejectionsCard(),
    unmatchedCard(),
    gapsCard(),
    buildsCard(),
  ];
}
