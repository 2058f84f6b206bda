// A box that searches the names of some filters, and sets the one that is picked.

const MAX_MATCHES = 100;
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function choicesOf(filter) {
  filter.choices ??= [...numberOf[filter.column].keys()].map((name) => {
    const text = choiceName(filter, name);
    return { filter, name, text, bareName: searchable(name), words: searchable(text) };
  });
  return filter.choices;
}

/** An exact name comes first, and then those that start with what was typed. */
function search(choices, typed) {
  const words = searchable(typed);
  const closeness = ({ bareName }) => (bareName === words) + bareName.startsWith(words);
  return choices.filter((choice) => choice.words.includes(words)).sort((a, b) => closeness(b) - closeness(a));
}

function picker(view, { id, label, everything, filters }) {
  const chosen = filters.find(({ column }) => column in view.where);
  const chosenText = chosen ? choiceName(chosen, view.where[chosen.column]) : "";
  const nothing = { filter: filters[0], name: null, text: everything };
  const list = el("ul.options", { id: `${id}-options`, role: "listbox", tabindex: -1, hidden: "" });
  const input = el("input", {
    id,
    role: "combobox",
    value: chosenText,
    placeholder: everything,
    autocomplete: "off",
    spellcheck: false,
    "aria-label": label,
    "aria-controls": list.id,
    "aria-expanded": false,
  });
  let matches = [];
  let active = 0;

  const pick = ({ filter, name }) => choose(filtering(filter, name));
  // Without the focus, a phone puts its keyboard away.
  function pickByPointer(choice) {
    input.blur();
    pick(choice);
  }
  function activate(index) {
    active = Math.max(0, Math.min(index, matches.length - 1));
    [...list.children].forEach((option, at) => (option.ariaSelected = at === active));
    list.children[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[active].id);
  }
  function open(typed) {
    const choices = filters.flatMap(choicesOf);
    matches = typed ? search(choices, typed) : [nothing, ...choices];
    const more = matches.splice(MAX_MATCHES).length;
    const missing = filters.reduce((sum, { column }) => sum + data.names[column].total, 0) - choices.length;
    const option = (choice, index) =>
      el("li", { id: `${list.id}-${index}`, role: "option", onclick: () => pickByPointer(choice) }, choice.text);
    const hints = [
      !matches.length && "Nothing has that name",
      more > 0 && `${count(more)} more: type to search`,
      missing > 0 && `${count(missing)} small ones are left out of this page`,
    ];
    list.replaceChildren(...matches.map(option), ...present(hints).map((hint) => el("li.hint", hint)));
    list.hidden = false;
    input.ariaExpanded = true;
    activate(0);
  }
  function close() {
    list.hidden = true;
    input.ariaExpanded = false;
    input.value = chosenText;
  }
  function move(step) {
    if (list.hidden) open("");
    else activate(active + step);
  }
  function clear({ pointerType }) {
    if (!pointerType) input.focus();
    pick(nothing);
  }
  const keys = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: () => (list.hidden ? open("") : matches.length > 0 && pick(matches[active])),
    Escape: close,
  };

  input.onfocus = () => input.select();
  input.onclick = () => list.hidden && open("");
  input.oninput = () => open(input.value.trim());
  input.onblur = close;
  input.onkeydown = (event) => {
    if (!(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  };
  list.onmousedown = (event) => event.preventDefault();
  const clearButton = el("button.clear", { "aria-label": `Show ${everything.toLowerCase()}`, onclick: clear }, "×");
  return el(`div.picker.${chosen ? "set" : ""}`, input, chosen && clearButton, list);
}
