// The reader's place: the focus, what is on screen, and what is open. It outlives each drawing, and Back returns to it.

const FOCUSABLE = "a, button, summary, input, select, [tabindex]";

/** How many rows each list shows, and which disclosures are open. */
let opened = {};

const keyOf = (element) => element.dataset.key ?? element.textContent;

/** Names an element so that its successor can be found in the next drawing. */
function locatorOf(element) {
  const owner = element.closest("[id]");
  return owner && { id: owner.id, key: owner === element ? null : keyOf(element) };
}

/** Where the element is gone, it gives the card that had it. */
function locate(locator) {
  const owner = locator && document.getElementById(locator.id);
  if (!owner || locator.key === null) return owner;
  return [...owner.querySelectorAll(FOCUSABLE)].find((element) => keyOf(element) === locator.key) ?? owner;
}

function focusOn(element) {
  if (element && !element.matches(FOCUSABLE)) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** The first of its `anchors` that the next drawing has will stay where it is on the screen. */
function readPlace() {
  const focused = document.activeElement;
  const inReport = [focused, ...document.querySelectorAll("main section")].filter((each) => each.matches("main *"));
  const anchors = inReport
    .filter(isOnScreen)
    .map((element) => ({ locator: locatorOf(element), top: element.getBoundingClientRect().top }));
  return { focus: locatorOf(focused), anchors: scrollY > 0 ? anchors : [], opened };
}

function savePlace() {
  history.replaceState(readPlace(), "");
}

/** Calls `draw`, and then goes to the place that this entry of the history has. */
function inPlace(draw) {
  const place = history.state;
  opened = { ...place?.opened };
  draw();
  if (!place) return;
  focusOn(locate(place.focus));
  for (const { locator, top } of place.anchors) {
    const element = locate(locator);
    const isSame = element && locatorOf(element).key === locator.key;
    if (isSame) return scrollBy(0, element.getBoundingClientRect().top - top);
  }
  scrollTo(0, 0);
}

history.scrollRestoration = "manual";
addEventListener("scrollend", savePlace);
addEventListener("click", (event) => event.target.closest("a") && savePlace());
