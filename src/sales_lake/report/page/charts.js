// Column charts, in plain HTML so that they fit any width, with the exact figures of one column above them.

/** An axis that covers zero and the values, with ticks at round steps. */
function axisFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = Math.max(high - low, 5) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, unit < 10 ? 2 : 2.5, 5, 10].map((factor) => factor * unit).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  const last = Math.max(Math.ceil(high / step), low < 0 ? 0 : 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
  return { ticks, height: (value) => (100 * (value - low)) / (last * step - low) };
}

/** Only one column is a stop for Tab. The arrow keys reach the others. */
function moveAmongColumns(event) {
  const columns = [...event.currentTarget.querySelectorAll(".column")];
  const index = columns.indexOf(event.target);
  const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: columns.length - 1 }[event.key];
  if (!columns[next] || event.altKey || event.metaKey) return;
  event.preventDefault();
  columns[next].focus();
}

/**
 * A column is `{key, label, text, value, part, mark, target, isChosen, isPartial, onclick}`. `part` is a darker share
 * of the value, and `mark` and `target` are lines to compare it with. A value that is undefined is not known.
 */
function columnChart(columns, legend = []) {
  if (columns.every(({ value, mark, target }) => value !== undefined && !value && !mark && !target)) {
    return message("There is nothing to chart: every figure is zero, or is not counted for this choice.");
  }
  const { ticks, height } = axisFor(columns.flatMap(({ value, mark, target }) => [value ?? 0, mark ?? 0, target ?? 0]));
  const bar = (kind, value) =>
    el(`i.${kind}`, { style: `bottom:${height(Math.min(value, 0))}%;height:${Math.abs(height(value) - height(0))}%` });
  const line = (kind, value) => value != null && el(`i.${kind}`, { style: `bottom:${height(value)}%` });
  const resting = columns.find((column) => column.isChosen) ?? columns.at(-1);
  const readout = el("p.readout", resting.text);

  function draw(column) {
    const tell = () => (readout.textContent = column.text);
    function onfocus({ target }) {
      for (const other of target.parentElement.querySelectorAll(".column")) other.tabIndex = other === target ? 0 : -1;
      tell();
    }
    const kinds = [column.isChosen && "chosen", column.isPartial && "partial", column.value === undefined && "unknown"];
    return el(
      ["button.column", ...present(kinds)].join("."),
      {
        "aria-label": column.text,
        "data-key": column.key,
        tabindex: column === resting ? 0 : -1,
        onfocus,
        onpointerenter: tell,
        onclick: column.onclick ?? tell,
      },
      Boolean(column.value) && bar(column.value < 0 ? "bar.negative" : "bar", column.value),
      Boolean(column.part) && bar("part", column.part),
      line("mark", column.mark),
      line("mark.target", column.target),
    );
  }
  function label(column, index) {
    const fits = (most) => (columns.length - 1 - index) % Math.ceil(columns.length / most) === 0;
    const kinds = `${fits(columns.length > 14 ? 10 : 14) ? "broad" : ""}.${fits(columns.length > 7 ? 4 : 7) ? "narrow" : ""}`;
    return el("span", el(`span.${kinds}`, column.label));
  }
  const grid = ticks.map((tick) =>
    el(`div.tick.${tick ? "" : "zero"}`, { style: `bottom:${height(tick)}%` }, el("span", compact(tick))),
  );
  const onpointerleave = (event) => event.pointerType === "mouse" && (readout.textContent = resting.text);
  return el(
    "div.chart",
    readout,
    el("div.plot", { onpointerleave, onkeydown: moveAmongColumns }, grid, columns.map(draw)),
    el("div.axis", columns.map(label)),
    el(
      "div.legend",
      legend.filter(Boolean).map(([kind, text]) => el("span", el(`i.${kind}`), text)),
    ),
  );
}
