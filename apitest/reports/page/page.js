// Draws the page for the current filter. A run's text reaches it as text nodes, or escaped by parts.html.

const $ = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en-US");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

const button = (name, onclick, ...children) => Object.assign(make(name, ...children), { type: "button", onclick });

const index = await unpack($("#index"));
const cases = new Cases(index);

let filter = readAddress();
// How far each list has been extended under each filter.
const extents = new Map();

function refine(changes, typed = false) {
  filter = { ...filter, ...changes };
  writeAddress(filter, typed);
  draw();
}

function goTo(section) {
  $(`${section} h2`).focus();
  $(section).scrollIntoView();
}

function showCases(search, open = []) {
  refine({ ...EVERYTHING, search, open });
  goTo("#cases");
}

// Shows the first `size` items, and more on request.
function list(section, items, size, row, none = "") {
  const [body, more] = [$(`${section} :is(.list, tbody)`), $(`${section} .more`)];
  const key = section + filterKey(filter);
  body.replaceChildren(...(items.length || !none ? [] : [make("p.dim", none)]));
  let shown = 0;
  const extend = (count) => {
    const rows = items.slice(shown, shown + count).map(row);
    body.append(...rows);
    extents.set(key, (shown += count));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    return rows;
  };
  more.onclick = () => {
    const [first] = extend(200);
    (first.querySelector("summary, a, button") ?? Object.assign(first, { tabIndex: -1 })).focus();
  };
  extend(Math.max(size, extents.get(key) ?? 0));
}

const badge = (verdict, kind) => make(`span.badge.kind-${kind}`, index.verdicts[verdict][0]);

function drawVerdicts(chosen) {
  const chips = index.verdicts.flatMap(([name, kind, title], verdict) => {
    const pressed = filter.verdicts.includes(name);
    if (!chosen.verdicts[verdict] && !pressed) return [];
    const verdicts = pressed ? filter.verdicts.filter((other) => other !== name) : [...filter.verdicts, name];
    const chip = button(`button.kind-${kind}`, () => refine({ verdicts }), make("b", number(chosen.verdicts[verdict])), ` ${name}`);
    return Object.assign(chip, { name, title, ariaPressed: String(pressed) });
  });
  $("#verdicts").replaceChildren(...chips);
}

function groupRow(group, count) {
  const row = Object.assign(make("template"), { innerHTML: group.html }).content.firstElementChild;
  if (count !== group.cases) row.querySelector(".count").prepend(`${number(count)} of `);
  row.open = filter.open.includes(group.id);
  row.querySelector("summary").onclick = () => {
    const others = filter.open.filter((id) => id !== group.id);
    filter.open = row.open ? others : [...others, group.id];
    writeAddress(filter);
  };
  row.querySelector(".cases").onclick = (event) => {
    event.preventDefault();
    showCases(group.id, [group.id]);
  };
  return row;
}

function drawGroups(chosen, whole) {
  const count = (group) => (whole ? group.cases : chosen.groups[group.number]);
  const groups = index.groups.filter(count);
  const kinds = ["failing", "excused", "not checked", "passing"].map((name, kind) => [groups.filter((group) => group.kind === kind).length, name]);
  const sizes = kinds.filter(([size]) => size).map(([size, name]) => `${number(size)} ${name}`).join(", ");
  $("#groups small").textContent = sizes && `${sizes}; the worst first`;
  const none = !index.cases ? "No case has finished." : whole ? "Every finished case passed." : "No group matches.";
  const size = Math.max(50, Math.min(500, kinds[0][0]), groups.findLastIndex((group) => filter.open.includes(group.id)) + 1);
  list("#groups", groups, size, (group) => groupRow(group, count(group)), none);
}

function drawFamilies(chosen) {
  const families = cases.families.map((name, at) => ({ name, kinds: chosen.families[at] })).filter(({ kinds }) => sum(kinds));
  families.sort((first, second) => second.kinds[0] - first.kinds[0] || sum(second.kinds) - sum(first.kinds));
  list("#families", families, 12, ({ name, kinds }) => {
    const bar = make("div.bar");
    kinds.forEach((count, kind) => count && (bar.appendChild(make(`i.kind-${kind}`)).style.flexGrow = count));
    const choose = button("button.link", () => refine({ family: filter.family === name ? "" : name }), name);
    Object.assign(choose, { name, ariaPressed: String(filter.family === name) });
    const counts = kinds.map((count) => make(count ? "td" : "td.dim", number(count)));
    counts[1].classList.add("excused");
    return make("tr", make("td", choose), make("td", bar), ...counts);
  });
}

function drawPlot(section, all, chosen, titles) {
  $(section).hidden = !all.length;
  if (!all.length) return;
  const points = all.filter((point) => chosen.has[point.at]);
  $(`${section} small`).textContent = counted(points.length, "case");
  const describe = ({ at, x, y }) => `${cases.lines[at].slice(0, 300)}\n${titles[1]} ${y.toPrecision(3)}, ${titles[0]} ${x.toPrecision(3)}`;
  scatter($(`${section} canvas`), points, titles, describe, ({ at }) => showCases(cases.lines[at]));
}

function duration(median, spread) {
  if (median === null) return "–";
  const [unit, scale] = median >= 1 ? ["s", 1] : median >= 1e-3 ? ["ms", 1e3] : ["µs", 1e6];
  const shown = (seconds, digits) => Number((seconds * scale).toPrecision(digits));
  return make("span", `${shown(median, 3)} ${unit}`, make("span.dim", ` (${shown(spread, 2)})`));
}

function drawTimings(chosen) {
  $("#timings").hidden = !cases.timings.length;
  const timings = cases.timings.filter((timing) => chosen.has[timing.at]);
  timings.sort((first, second) => second.ratio - first.ratio || second.y - first.y);
  list("#timings", timings, 15, ({ at, steps, ratio }) => {
    const times = [0, 4, 2, 6].map((step) => make("td", duration(steps[step], steps[step + 1])));
    return make("tr", make("td", make("code", cases.lines[at])), ...times, make("td", ratio ? `${Number(ratio.toPrecision(3))}×` : "–"));
  });
}

function caseRow(at) {
  const id = Object.assign(make("a", make("code", cases.ids[at])), { href: `#search=${cases.ids[at]}` });
  const actions = make("span.actions", id);
  if (index.flags !== null) {
    const command = `apitest run '${cases.lines[at].replaceAll("'", `'"'"'`)}'${index.flags}`;
    const copier = Object.assign(button("button.copy", null, "Copy command"), { title: command });
    actions.appendChild(copier).dataset.command = command;
  }
  const cells = [badge(cases.verdict[at], cases.kind[at]), make("code", cases.lines[at]), actions];
  return make("div.case", ...cells, cases.messages[at] && make("pre.dim", cases.messages[at]));
}

// What gets the focus must not end up under the bar, whose height depends on its buttons and on the width.
const keepClearOfTheBar = () => document.documentElement.style.setProperty("--bar", `${$("#filters").offsetHeight}px`);

let chosen;

function drawPlots() {
  const compared = cases.timings.filter((timing) => timing.ratio);
  // Both are shown or hidden before either is drawn, since that decides their widths.
  $("#speeds").hidden = !compared.length;
  drawPlot("#errors", cases.errors, chosen, ["allowance", "error"]);
  drawPlot("#speeds", compared, chosen, index.sides.toReversed());
}

function draw() {
  const { name: focused } = document.activeElement;
  for (const name of ["search", "kind", "family"]) $(`#${name}`).value = filter[name];
  chosen = cases.select(filter);
  const matching = [].concat(...chosen.byKind);
  const whole = filterKey(filter) === filterKey(EVERYTHING);
  const share = whole ? "" : `${number(matching.length)} of `;
  $("#matching").value = cases.lines.length < index.cases ? "Unpacking…" : share + counted(index.cases, "case");
  $("#cases small").textContent = `${number(matching.length)}, failures first`;
  // A disabled button would drop the focus.
  $("#clear").ariaDisabled = String(whole);
  drawVerdicts(chosen);
  keepClearOfTheBar();
  drawGroups(chosen, whole);
  drawFamilies(chosen);
  drawPlots();
  drawTimings(chosen);
  list("#cases", matching, 30, caseRow, index.cases ? "No case matches." : "No case has finished.");
  // The button that was pressed has been made anew, or is gone.
  if (focused) (document.getElementsByName(focused)[0] ?? $("#search")).focus();
}

// Shows what an address names: a group arrives open, and a case in view.
function arrive() {
  filter = readAddress();
  if (index.groups.some((group) => group.id === filter.search) && !history.state) filter.open.push(filter.search);
  draw();
  const group = [...document.querySelectorAll(".group")].find((row) => row.dataset.key === filter.open.at(-1));
  const target = group?.querySelector("summary") ?? (filter.search === $(".case a")?.textContent && $(".case a"));
  if (!target) return;
  target.focus({ preventScroll: true });
  (group ?? $("#cases")).scrollIntoView();
}

function drawCurves() {
  $("#curves").hidden = !index.curves.length;
  $("#curves .charts").replaceChildren(...index.curves.map(([name]) => make("figure", make("figcaption", name), make("canvas"))));
  document.querySelectorAll("#curves canvas").forEach((canvas, at) => curve(canvas, index.curves[at][1]));
}

function calmly(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}

$("#family").append(...cases.families.map((name) => new Option(name)));
const applySearch = calmly(() => refine({}, true));
$("#search").oninput = (event) => {
  filter.search = event.target.value;
  applySearch();
};
for (const name of ["kind", "family"]) $(`#${name}`).onchange = (event) => refine({ [name]: event.target.value });
$("#clear").onclick = () => refine(EVERYTHING);
$("#filters").onsubmit = (event) => event.preventDefault();
onpopstate = arrive;
new ResizeObserver(keepClearOfTheBar).observe($("#filters"));
for (const jump of document.querySelectorAll("#jumps button")) jump.onclick = () => goTo(jump.value);
$("#families").classList.toggle("none-excused", !index.groups.some((group) => group.kind === 1));
let width = innerWidth;
onresize = calmly(() => {
  if (width === innerWidth) return;
  width = innerWidth;
  drawCurves();
  drawPlots();
});

drawCurves();
draw();
for (const script of document.querySelectorAll(".part")) cases.add(await unpack(script));
arrive();
document.body.dataset.ready = "";
