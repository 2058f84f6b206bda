// The category tree, with the net revenue of each group.

const GROUPS_SHOWN = 12;

function groupsCard(view) {
  if (!lists.parents.total) return false;
  const scope = narrowed(view, "group");
  const heading = {
    id: "groups",
    title: ["Category groups", ignored(view, scope.where)],
    mart: "category_rollup",
    scope,
  };
  const ranking = lists.parents.isWhole && rankingOf(view.period.span, scope.where, "group");
  if (!ranking) return card(heading, leftOut("The groups of this choice are"));
  const parents = new Map(lists.parents.rows.map((row) => [row.category, row.parent]));
  const children = Map.groupBy(ranking.rows, (row) => parents.get(row.name) ?? null);
  const below = (parent, depth) =>
    (children.get(parent) ?? []).flatMap((row) => [{ ...row, depth }, ...below(row.name, depth + 1)]);
  const rows = below(null, 0);
  if (!rows.some((row) => row.name)) return false;
  const describe = describer(view, "group");
  const line = (row) => ({ ...describe(row), name: row.name || "In no group", rank: undefined, depth: row.depth });
  const csv = () =>
    rows.map((row) => ({
      ...spanColumns(view.period.span, scope.where),
      group: line(row).name,
      parent: parents.get(row.name),
      net_revenue: row.net_revenue,
    }));
  const largest = largestOf(rows.map((row) => row.net_revenue));
  const about = "Net revenue. An indented group is part of the one above it.";
  return card(
    { ...heading, about, csv },
    expandable("groups", rows, GROUPS_SHOWN, (some) => barList(some.map(line), largest)),
  );
}
