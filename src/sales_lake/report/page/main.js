// Draws the whole page from the address, at the start and after every choice.

function rankingSection(view) {
  const filters = FILTERS.filter(hasVariety);
  const cards = present([
    bridgeCard(view),
    moversCard(view, filters),
    targetsCard(view),
    filters.map((filter) => rankingCard(view, filter)),
    groupsCard(view),
    regionsCard(view),
  ]);
  return (
    cards.length > 0 && [
      el("header.wide", el("h2", "What sold, and what moved"), comparisonChooser(view)),
      view.against?.caveat && el("div.wide", caveats([view.against])),
      el("div.cards.wide", cards),
    ]
  );
}

function salesTab(view) {
  const hasSales = figuresOf(view.period.span, view.where)?.isEmpty !== true;
  return [
    headline(view),
    trendCard(view),
    hasSales && view.period.grain !== "all" && daysCard(view),
    rankingSection(view),
    customerSection(view),
    bestMonthsCard(view),
  ];
}

function tabs(view) {
  function tab(key, ...label) {
    const onclick = () => choose({ tab: key === "sales" ? null : key });
    return el("button", { id: `tab-${key}`, "aria-pressed": view.tab === key, onclick }, label);
  }
  const needsALook = healthChecks().some((check) => !check.isFine);
  const dot = el("i.dot", { role: "img", "aria-label": "needs a look", title: "Something needs a look" });
  return [view.period && tab("sales", "Sales"), tab("health", "Data health", needsALook && dot)];
}

function fill(id, ...children) {
  document.getElementById(id).replaceChildren(...present(children));
}

function draw() {
  const view = readView();
  const isSales = view.tab === "sales";
  const coverage = [
    view.period ? dayRange(facts.first_day, facts.last_day) : "No sales yet",
    settings.currency && `in ${settings.currency}`,
    lastBuild.is_demo && "demo data",
  ];
  fill("coverage", coverage.filter(Boolean).join(" · "));
  fill("tabs", tabs(view));
  fill("controls", isSales && controls(view));
  fill("chosen", isSales && chips(view));
  fill(
    "report",
    banners().map((text) => el("p.banner.wide", { role: "alert" }, text)),
    view.unknown.length > 0 &&
      el("p.banner.wide", `This page does not have ${view.unknown.join(" or ")}, so that part of the link is ignored.`),
    isSales ? salesTab(view) : healthTab(view),
  );
  document.title = present(["Sales report", view.period && periodName(view.period), choiceNames(view.where)]).join(
    " · ",
  );
}

fill(
  "written",
  `Days are cut in ${settings.timezone} time. Amounts are in ${settings.currency ?? "the currency of the sales files"}. Written by Sales Lake on ${moment(data.written_at)}.`,
);
for (const term of document.querySelectorAll("[data-needs]")) {
  const { needs } = term.dataset;
  term.hidden = needs in lists ? !lists[needs].total : !hasFigure(needs);
}
addEventListener("popstate", () => inPlace(draw));
inPlace(draw);
