// The bar in which the reader chooses a period and filters.

const periodOption = (period, chosenLabel) =>
  el("option", { value: period.label, selected: period.label === chosenLabel ? "" : null }, markedName(period));

/** The period of another grain that holds this one, or else the last whole one within it. */
function inGrain(grain, period) {
  const [first, last] = daysOf(period.span);
  const touching = periodsIn(grain, period.span);
  const within = touching.filter(({ span }) => daysOf(span)[0] >= first && daysOf(span)[1] <= last);
  return within.findLast((other) => !other.is_partial) ?? within.at(-1) ?? touching.at(-1);
}

function stepper(period) {
  const periods = periodsOf(period.grain);
  function step(id, label, sign, target) {
    // A button that is truly disabled would lose the focus at the last step.
    const onclick = () => target && choose({ period: target.label });
    return el("button", { id, "aria-label": label, "aria-disabled": !target, onclick }, sign);
  }
  return el(
    "div.stepper",
    step("earlier", "Earlier period", "‹", periods[periods.indexOf(period) - 1]),
    el(
      "select",
      { id: "period", "aria-label": "Period", onchange: (event) => choose({ period: event.target.value }) },
      periods.map((each) => periodOption(each, period.label)).reverse(),
    ),
    step("later", "Later period", "›", periods[periods.indexOf(period) + 1]),
  );
}

/** One for categories, one for markets, and one for all the user's own dimensions. */
function pickers(view) {
  const filters = FILTERS.filter((filter) => hasVariety(filter) || filter.column in view.where);
  const usual = filters
    .filter((filter) => !filter.dimension)
    .map((filter) => ({ ...filter, id: filter.parameter, label: capital(filter.parameter), filters: [filter] }));
  const own = filters.filter((filter) => filter.dimension);
  const nouns = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(own.map((each) => spaced(each.dimension)));
  const forOwn = { id: "dimension", label: capital(nouns), everything: `Any ${nouns}`, filters: own };
  return present([usual, own.length > 0 && forOwn]).map((options) => picker(view, options));
}

function controls(view) {
  const { period } = view;
  const grains = GRAINS.map((grain) => [grain, capital(grain)]);
  const changeGrain = (grain) => choose({ period: inGrain(grain, period).label });
  return el(
    "div.controls",
    segments("grain", grains, period.grain, changeGrain),
    stepper(period),
    el("div.pickers", pickers(view)),
  );
}

/** On a narrow screen the bar scrolls away. These stay in view, to show that the figures are filtered. */
function chips({ where }) {
  return chosenFilters(where).map((filter) => {
    const text = choiceName(filter, where[filter.column]);
    const onclick = () => choose(filtering(filter, null));
    return el("button.chip", { onclick, "aria-label": `Clear the filter ${text}` }, el("span", text), "×");
  });
}

/** What movers and rankings are compared with: an earlier period, like for like, or any other of the grain. */
function comparisonChooser({ period, against }) {
  const others = periodsOf(period.grain).filter((other) => other !== period);
  const usual = ({ key, label }) =>
    el("option", { value: key, selected: key === against.key ? "" : null }, capital(label));
  const select = el(
    "select",
    { id: "against", onchange: (event) => choose({ against: event.target.value || null }) },
    possibleComparisons(period).length
      ? possibleComparisons(period).map(usual)
      : el("option", { value: "" }, "Nothing"),
    el(
      "optgroup",
      { label: `Another ${period.grain}` },
      others.map((other) => periodOption(other, against?.key)).reverse(),
    ),
  );
  return others.length > 0 && el("label.field", "Compare with", select);
}
