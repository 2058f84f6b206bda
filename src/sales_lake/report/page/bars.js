// Lists of names, each with a bar.

const largestOf = (sizes) => sizes.reduce((most, size) => Math.max(most, Math.abs(size)), 0);

/** Rows are `{name, rank, size, amount, aside, details, depth, isChosen, isPartial, onclick}`. `size` sets the bar. */
function barList(rows, largest) {
  function line(row) {
    const bar = el(`i.${row.size < 0 ? "negative" : ""}.${row.isPartial ? "partial" : ""}`, {
      style: `width:${(100 * Math.abs(row.size)) / (largest || 1)}%`,
    });
    const name = row.onclick
      ? el("button.name", { onclick: row.onclick, "aria-pressed": row.isChosen }, row.name)
      : el("span.name", row.name);
    return el(
      `li.${row.isChosen ? "chosen" : ""}`,
      { style: `--depth:${row.depth ?? 0}` },
      row.rank !== undefined && el("span.rank", row.rank == null ? "…" : count(row.rank)),
      name,
      el("span.amount", row.amount),
      el("span.aside", row.aside),
      el("span.track", bar),
      el("span.details", present([row.details ?? []]).join(" · ")),
    );
  }
  return el("ol.bars", rows.map(line));
}

/** The part of a row that makes its name a filter, where it can be one. Choosing it also makes `changes`. */
function asChoice(view, column, name, changes = {}) {
  const filter = filterOf(column);
  const isChosen = view.where[column] === name;
  const onclick = () => choose({ ...filtering(filter, isChosen ? null : name), ...changes });
  return { name, isChosen, onclick: filter && numberOf[column].has(name) ? onclick : null };
}
