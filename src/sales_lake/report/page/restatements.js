// Days whose figures changed after they were reported, and why.

const FILES_SHOWN = 2;

const restatementsByDay = Map.groupBy(lists.restatements.rows, (row) => row.day);
const shortened = ({ rows, total, isWhole }) =>
  !isWhole && ` Only the first ${count(rows.length)} of ${count(total)} are in this page.`;

const AMOUNT_COLUMNS = [
  ["Was", (row) => money(row.old_net_revenue)],
  ["Became", (row) => money(row.new_net_revenue)],
  ["Change", (row) => signedMoney(row.change)],
];

/** The causes and files of some restatements together. `unnamed` counts the files that the page does not have. */
function reasonsOf(steps) {
  const all = (column) => [...new Set(steps.flatMap((step) => step[column] ?? []))];
  function files(event) {
    const unnamed = steps.reduce((sum, step) => sum + step[`${event}_count`] - step[event].length, 0);
    return { paths: all(event), unnamed };
  }
  const causes = all("causes").map((name) => (name === "reread" ? "Files were read again" : `Changed ${name}`));
  const added = files("added");
  const removed = files("removed");
  const isUnexplained = !causes.length && !added.paths.length && !removed.paths.length;
  return { causes: isUnexplained ? ["A model changed"] : causes, added, removed };
}

function fileList(key, verb, { paths, unnamed }) {
  const rest = paths.slice(FILES_SHOWN);
  const inTable = unnamed > 0 && [`, and ${count(unnamed)} that are in `, martLink("restatements", "restatements")];
  const more = disclosure(`${key} ${verb}`, `and ${count(rest.length + unnamed)} more`, rest.join(", "), inTable);
  return paths.length > 0 && el("div", `${verb} ${paths.slice(0, FILES_SHOWN).join(", ")}`, rest.length > 0 && more);
}

function whyCell(key, steps) {
  const { causes, added, removed } = reasonsOf(steps);
  return [causes.map((cause) => el("div", cause)), fileList(key, "Added", added), fileList(key, "Removed", removed)];
}

/** All the restatements of a day of restated_days, or null if some are left out. */
function stepsOf({ day, times }) {
  const steps = restatementsByDay.get(day) ?? [];
  return steps.length === times ? steps : null;
}

function restatedRecord(row) {
  const record = { ...row, restated_at: new Date(row.restated_at).toISOString() };
  if (!stepsOf(row)) return { ...record, causes: "left out" };
  const { causes, added, removed } = reasonsOf(stepsOf(row));
  const listed = ({ paths, unnamed }) => present([paths, unnamed > 0 && `${unnamed} more`]).join("; ");
  return { ...record, causes: causes.join("; "), files_added: listed(added), files_removed: listed(removed) };
}

function restatedDaysTable(rows) {
  const dayButton = (row) => el("button.link", { onclick: () => choose({ day: row.day }) }, dayName(row.day));
  return table("restated days", rows, [
    ["Day", dayButton, "text.short"],
    ...AMOUNT_COLUMNS,
    ["Times", (row) => count(row.times)],
    ["Last restated", (row) => moment(row.restated_at)],
    ["Why", (row) => (stepsOf(row) ? whyCell(row.day, stepsOf(row)) : "Left out of this page"), "text.long"],
  ]);
}

function restatedDay(day) {
  const { rows, isWhole } = lists.restated_days;
  const summary = rows.find((row) => row.day === day);
  if (!summary)
    return isWhole ? message(`${dayName(day)} has not been restated.`) : leftOut("Any changes to that day are");
  const steps = restatementsByDay.get(day) ?? [];
  const columns = [
    ["Restated on", (step) => moment(step.restated_at), "text"],
    ...AMOUNT_COLUMNS,
    ["Why", (step) => whyCell(`${day} ${step.restated_at}`, [step]), "text.long"],
  ];
  return [
    steps.length > 0 && table("restated day", steps, columns),
    !stepsOf(summary) && [restatedDaysTable([summary]), leftOut("Its older changes are")],
  ];
}

function restatedCard(view) {
  const { rows, total } = lists.restated_days;
  if (!total) return false;
  const showAll = () => el("button.link.more", { onclick: () => choose({ day: null }) }, "Show all days");
  const answer = (day) => present(day ? [restatedDay(day), showAll()] : [restatedDaysTable(rows)]);
  const result = el("div", answer(view.day));
  // The box changes with every digit that is typed, so it is not drawn again and adds nothing to the history.
  function onchange({ target }) {
    history.replaceState(readPlace(), "", addressWith({ day: target.value || null }));
    result.replaceChildren(...answer(readView().day));
  }
  const about = [
    `${plural(total, "day")} changed after being reported, by ${signedMoney(facts.restated_net_revenue)} of net revenue in all.`,
    shortened(lists.restated_days),
  ];
  const csv = () => rows.map(restatedRecord);
  return card(
    { id: "restatements", title: "Restated days", about, mart: "restatements", csv, isWide: true },
    el("label.field", "Look up a day", el("input", { id: "day", type: "date", value: view.day, onchange })),
    result,
  );
}
