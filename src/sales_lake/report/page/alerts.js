// Whether the figures can be trusted: the checks of data health, and the banners that every reader sees.

const lastBuild = lists.builds.rows[0];
const patience = Math.max(2, Number(settings.max_days_late));
const warnedTests = new Set(present(lists.warnings.rows.map((row) => row.test)));
// One for each source, the newest first.
const newestSales = lists.newest_sales.rows;

const isStale = (time) => time != null && daysSince(time) >= patience;
const ageInDays = (sale, now = Date.now()) => Math.max(0, Math.floor((now - sale.began_at) / DAY));

/** Days that are listed as quiet do not count. */
function hasStopped(sale, now) {
  const days = ageInDays(sale, now);
  const today = addDays(sale.last_day, days);
  const quietDays = new Set(settings.quiet_days?.filter((day) => day > sale.last_day && day <= today));
  return days - quietDays.size > patience;
}

function banners() {
  const isOldPage = isStale(data.written_at);
  const [newest] = newestSales;
  // An old page cannot know of later sales, so it speaks only for the time when it was written.
  const isStopped = newest && hasStopped(newest, isOldPage ? data.written_at : Date.now());
  return present([
    lastBuild.status !== "success" &&
      `The last build, on ${moment(lastBuild.started_at)}, did not succeed. These figures may be out of date or untested.`,
    warnedTests.size > 0 &&
      `${plural(warnedTests.size, "check")} of the sales warned, so figures may be missing or wrong. Data health has the details.`,
    isOldPage && `This page was written ${age(data.written_at)} ago. Newer sales are not in it.`,
    isStopped && `The newest sale is ${plural(ageInDays(newest), "day")} old, from ${dayName(newest.last_day)}.`,
    !isOldPage &&
      !isStopped &&
      isStale(facts.newest_file_at) &&
      `The newest sales file is ${age(facts.newest_file_at)} old.`,
  ]);
}

function buildCheck() {
  const warnings = lists.warnings.total;
  const hasSucceeded = lastBuild.status === "success";
  return {
    id: "last-build",
    label: "Last build",
    value: hasSucceeded && warnings ? plural(warnings, "warning") : capital(lastBuild.status),
    isFine: hasSucceeded && !warnings,
    detail: moment(lastBuild.started_at),
  };
}

function testsCheck() {
  const check = { id: "checks", label: "Checks", isFine: false };
  const tested = lists.builds.rows.find((build) => build.tests_passed || build.tests_failed);
  if (!tested) return { ...check, value: "Not run", detail: "in the latest builds" };
  const passed = `${tested.tests_passed} passed`;
  if (tested.tests_failed) return { ...check, value: `${tested.tests_failed} failed`, detail: passed };
  if (warnedTests.size) return { ...check, value: `${warnedTests.size} warned`, detail: passed };
  return { ...check, value: passed, isFine: true, detail: moment(tested.started_at) };
}

/** It is that of the source which is furthest behind, if any has stopped. */
function newestSaleCheck() {
  const check = { id: "newest-sale", label: "Age of the newest sale" };
  if (!newestSales.length) return { ...check, value: NONE, isFine: false, detail: "There is no sale up to today" };
  const stopped = newestSales.findLast((sale) => hasStopped(sale));
  const sale = stopped ?? newestSales[0];
  const source = stopped?.source ? `, in the source ${stopped.source}` : "";
  return { ...check, value: plural(ageInDays(sale), "day"), isFine: !stopped, detail: dayName(sale.last_day) + source };
}

/** Each is `{id, label, value, isFine, detail}`. */
function healthChecks() {
  const { newest_file_at, rows_rejected, rows_waiting } = facts;
  return present([
    buildCheck(),
    testsCheck(),
    newestSaleCheck(),
    {
      id: "newest-file",
      label: "Age of the newest file",
      value: newest_file_at == null ? NONE : age(newest_file_at),
      isFine: !isStale(newest_file_at),
      detail: moment(newest_file_at),
    },
    {
      id: "empty-days",
      label: "Days without sales",
      value: count(lists.gaps.rows[0]?.all_days ?? 0),
      isFine: true,
      detail: "between the first sale and the last",
    },
    {
      id: "rejected-rows",
      label: "Rejected rows",
      value: count(rows_rejected ?? 0),
      isFine: !rows_rejected,
      detail: `of ${count(facts.rows_read ?? 0)} in ${plural(facts.files, "file")}`,
    },
    rows_waiting > 0 && {
      id: "waiting-rows",
      label: "Rows waiting",
      value: count(rows_waiting),
      isFine: false,
      detail: "for a match in a lookup, and not counted yet",
    },
    {
      id: "restated-days",
      label: "Restated days",
      value: count(lists.restated_days.total),
      isFine: true,
      detail: "changed once reported",
    },
    settings.freeze_before && {
      id: "frozen-days",
      label: "Frozen days that differ",
      value: count(lists.frozen.total),
      isFine: !lists.frozen.total,
      detail: `before ${dayName(settings.freeze_before)}`,
    },
  ]);
}
