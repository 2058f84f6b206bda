// The whole change in net revenue between two periods, split into what rose and what fell.

const MOVERS_SHOWN = 5;

const sumOfMoves = (rows) => toCents(rows.reduce((sum, row) => sum + row.move, 0));

/** Every name of either ranking, from the largest rise to the largest fall. */
function movesBetween(before, now) {
  const revenues = (ranking) => new Map(ranking.rows.map((row) => [row.name, row.net_revenue]));
  const earlier = revenues(before);
  const later = revenues(now);
  function move(name) {
    const was = earlier.get(name) ?? 0;
    const is = later.get(name) ?? 0;
    return { name, was, is, move: toCents(is - was) };
  }
  return [...new Set([...earlier.keys(), ...later.keys()])].map(move).sort((a, b) => b.move - a.move);
}

function wholeChange({ period, against, where }) {
  const is = figuresOf(period.span, where)?.net_revenue;
  const was = figuresOf(against.span, where)?.net_revenue;
  if (is === undefined || was === undefined) return false;
  const move = change(toCents(is - was), { ...against, format: signedMoney });
  return el("p.total", "In all ", move, `, from ${money(was)} to ${money(is)}`);
}

function moveLists(view, column, moves) {
  const largest = largestOf(moves.map((row) => row.move));
  const describe = ({ name, was, is, move }) => ({
    ...asChoice(view, column, name, { movers: filterOf(column).id }),
    size: move,
    amount: signedMoney(move),
    aside: change(growth(is, was), view.against),
    details: `${money(was)} → ${money(is)}`,
  });
  function side(kind, verb, rows) {
    if (!rows.length) return el(`div.${kind}`, el("h4", `Nothing ${verb}`));
    function draw(shown) {
      const rest = rows.slice(shown.length);
      return [
        barList(shown.map(describe), largest),
        rest.length > 0 && note(`And ${plural(rest.length, "other")}: ${signedMoney(sumOfMoves(rest))}`),
      ];
    }
    const title = el("h4", `${count(rows.length)} ${verb}: ${signedMoney(sumOfMoves(rows))}`);
    return el(`div.${kind}`, title, expandable(kind, rows, MOVERS_SHOWN, draw));
  }
  const rises = moves.filter((row) => row.move > 0);
  const falls = moves.filter((row) => row.move < 0).reverse();
  return el("div.moves", side("rises", "rose", rises), side("falls", "fell", falls));
}

/** Without a choice, the filter with the most names among those that the reader's own filters narrow. */
function moverFilter(view, filters) {
  function variety({ column }) {
    const followsAll = !(column in view.where) && cutFor(view.where, column);
    return followsAll ? data.names[column].total : 0;
  }
  return filters.find(({ id }) => id === view.movers) ?? filters.toSorted((a, b) => variety(b) - variety(a))[0];
}

function moversCard(view, filters) {
  const { period, against } = view;
  if (!against || !filters.length) return false;
  const { column, id } = moverFilter(view, filters);
  const scope = narrowed(view, column);
  const heading = {
    id: "movers",
    title: ["Top movers", ignored(view, scope.where)],
    about: `The change in net revenue against ${spanName(against.span)}.`,
    mart: rankedMart(scope, column),
    scope,
    isWide: true,
  };
  const choices = filters.map((filter) => [filter.id, filter.title]);
  const switcher = filters.length > 1 && segments("movers", choices, id, (movers) => choose({ movers }));
  const now = rankingOf(period.span, scope.where, column);
  const before = rankingOf(against.span, scope.where, column);
  if (!now?.isWhole || !before?.isWhole)
    return card(heading, switcher, wholeChange(scope), leftOut("The movers of this choice are"));
  if (!now.total && !before.total) return false;
  const moves = movesBetween(before, now);
  const csv = () =>
    moves.map(({ name, was, is, move }) => ({
      ...spanColumns(period.span, scope.where),
      [nameHeading(column)]: name,
      compared_with: spanName(against.span),
      earlier_net_revenue: was,
      net_revenue: is,
      change: move,
    }));
  return card({ ...heading, csv }, switcher, wholeChange(scope), moveLists(view, column, moves));
}
