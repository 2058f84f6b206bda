// Numbers and dates as text. Days are ISO text throughout, so the reader's time zone moves none of them.

const DAY = 86_400_000;
const NONE = "–";

function numbers(options) {
  const formatter = new Intl.NumberFormat("en-US", options);
  return (value) => (value == null ? NONE : formatter.format(value).replace("-", "−"));
}

const places = (count) => ({ minimumFractionDigits: count, maximumFractionDigits: count, signDisplay: "negative" });
const money = numbers(places(2));
const signedMoney = numbers({ ...places(2), signDisplay: "exceptZero" });
const count = numbers({ maximumFractionDigits: 2 });
const compact = numbers({ notation: "compact", maximumSignificantDigits: 4 });
const percent = numbers({ style: "percent", ...places(1) });
const wholePercent = numbers({ style: "percent", ...places(0) });
const signedPercent = numbers({ style: "percent", ...places(1), signDisplay: "exceptZero" });
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const toCents = (value) => Math.round(value * 100) / 100;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Without the digits that a large figure does not need. */
function atAGlance(value, format) {
  if (Math.abs(value) >= 1e8) return compact(value);
  return Math.abs(value) >= 1e4 ? count(Math.round(value)) : format(value);
}

/** Like the marts' growth, it needs an earlier figure above zero. */
const growth = (now, before) => (now != null && before > 0 ? now / before - 1 : null);
const ratio = (part, whole) => (part != null && whole > 0 ? part / whole : null);

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");
const longMonth = (day) => `${MONTHS[day.slice(5, 7) - 1]} ${day.slice(0, 4)}`;
const shortMonth = (day) => `${MONTHS[day.slice(5, 7) - 1].slice(0, 3)} ${day.slice(0, 4)}`;
const dayName = (day) => `${Number(day.slice(8))} ${shortMonth(day)}`;
const weekday = (day) => WEEKDAYS[new Date(day).getUTCDay()];
const addDays = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
const addMonths = (day, months) =>
  new Date(Date.UTC(day.slice(0, 4), day.slice(5, 7) - 1 + months)).toISOString().slice(0, 10);
const monthOf = (day) => addMonths(day, 0);
const monthSpan = (day) => `${monthOf(day)}/${addDays(addMonths(day, 1), -1)}`;

function dayRange(first, last) {
  if (first === last) return dayName(first);
  if (monthOf(first) === monthOf(last)) return `${Number(first.slice(8))} to ${dayName(last)}`;
  const isOneYear = first.slice(0, 4) === last.slice(0, 4);
  return `${isOneYear ? dayName(first).slice(0, -5) : dayName(first)} to ${dayName(last)}`;
}

function moment(time) {
  if (time == null) return NONE;
  const text = new Date(time).toISOString();
  return `${dayName(text.slice(0, 10))}, ${text.slice(11, 16)} UTC`;
}

/** By the reader's clock, since a page is read long after it is written. */
const daysSince = (time) => Math.max(0, Date.now() - time) / DAY;

function age(time) {
  const days = daysSince(time);
  if (days < 1 / 24) return plural(Math.floor(days * 24 * 60), "minute");
  return days < 2 ? plural(Math.floor(days * 24), "hour") : plural(Math.floor(days), "day");
}
