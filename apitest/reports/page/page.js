// Draws the page for the current filter. A run's text reaches the page only as text nodes.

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

// The filter lives in the address, so that a view can be linked to.
function readFilter() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [search, kind, family, verdicts] = ["search", "kind", "family", "verdicts"].map((name) => given.get(name) ?? "");
  return { search, kind, family, verdicts: verdicts.split(",").filter(Boolean) };
}

const EVERYTHING = { search: "", kind: "", family: "", verdicts: [] };
let filter = readFilter();

function refine(changes) {
  filter = { ...filter, ...changes };
  const given = Object.entries(filter).filter(([, value]) => value.length);
  history.replaceState(null, "", `#${new URLSearchParams(given)}`);
  draw();
}

function showCases(search) {
  refine({ ...EVERYTHING, search });
  $("#cases").scrollIntoView({ block: "center" });
}

// Shows the first `size` items, and more on request.
function list(section, items, size, row, none = "") {
  const [body, more] = [$(`${section} :is(.list, tbody)`), $(`${section} .more`)];
  body.replaceChildren(...(items.length || !none ? [] : [make("p.dim", none)]));
  let shown = 0;
  const extend = (count) => {
    body.append(...items.slice(shown, shown + count).map(row));
    shown += count;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
  };
  more.onclick = () => extend(200);
  extend(size);
}

const badge = (verdict, kind) => make(`span.badge.kind-${kind}`, index.verdicts[verdict][0]);

function drawVerdicts(chosen) {
  const focused = $("#verdicts :focus")?.name;
  const chips = index.verdicts.flatMap(([name, kind], verdict) => {
    const pressed = filter.verdicts.includes(name);
    if (!chosen.verdicts[verdict] && !pressed) return [];
    const verdicts = pressed ? filter.verdicts.filter((other) => other !== name) : [...filter.verdicts, name];
    const chip = button(`button.kind-${kind}`, () => refine({ verdicts }), make("b", number(chosen.verdicts[verdict])), ` ${name}`);
    return Object.assign(chip, { name, ariaPressed: String(pressed) });
  });
  $("#verdicts").replaceChildren(...chips);
  chips.find((chip) => chip.name === focused)?.focus();
}

function groupRow(group, count) {
  const why = group.note && make(`span.why.kind-${group.kind}`, group.note);
  const title = make("span", make("b", group.apis), why, group.headline);
  const size = count === group.cases ? counted(count, "case") : `${number(count)} of ${counted(group.cases, "case")}`;
  const cells = [badge(group.verdict, group.kind), title, make("span.count", size), make("code.dim", group.line)];
  const row = make("details.group", make("summary", ...cells, make("code.dim.count", group.id)));
  const facts = {
    "smallest case": group.line,
    [group.stage === "judge" ? "finding" : group.stage]: group.message,
    output: group.output,
    "run it again": `apitest retest ${index.run} --group ${group.id}`,
    "get a script": group.kind === 0 && group.line.startsWith("paddle.") ? `apitest repro ${index.run} ${group.case}` : "",
  };
  const pairs = Object.entries(facts).flatMap(([name, text]) => (text ? [make("span.dim", name), make("pre", text)] : []));
  row.append(make("div", ...pairs, button("button.link", () => showCases(group.id), "Show its cases")));
  return row;
}

function drawGroups(chosen, whole) {
  const count = (group) => (whole ? group.cases : chosen.groups[group.number]);
  const groups = index.groups.filter(count).sort((first, second) => first.kind - second.kind);
  const kinds = ["failing", "excused", "not checked", "passing"].map((name, kind) => [groups.filter((group) => group.kind === kind).length, name]);
  $("#groups small").textContent = kinds.filter(([size]) => size).map(([size, name]) => `${number(size)} ${name}`).join(", ");
  list("#groups", groups, 7, (group) => groupRow(group, count(group)), whole ? "Every finished case passed." : "No group matches.");
}

function drawFamilies(chosen) {
  const families = cases.families.map((name, at) => ({ name, kinds: chosen.families[at] })).filter(({ kinds }) => sum(kinds));
  families.sort((first, second) => second.kinds[0] - first.kinds[0] || sum(second.kinds) - sum(first.kinds));
  list("#families", families, 12, ({ name, kinds }) => {
    const bar = make("div.bar");
    kinds.forEach((count, kind) => count && (bar.appendChild(make(`i.kind-${kind}`)).style.flexGrow = count));
    const choose = button("button.link", () => refine({ family: filter.family === name ? "" : name }), name);
    const counts = [kinds[0] + kinds[1], kinds[2], kinds[3]].map((count) => make(count ? "td" : "td.dim", number(count)));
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
  const cells = [badge(cases.verdict[at], cases.kind[at]), make("code", cases.lines[at]), make("code.dim", cases.ids[at])];
  return make("div.case", ...cells, cases.messages[at] && make("pre.dim", cases.messages[at]));
}

function draw() {
  for (const name of ["search", "kind", "family"]) $(`#${name}`).value = filter[name];
  const chosen = cases.select(filter);
  const matching = [].concat(...chosen.byKind);
  const whole = Object.values(filter).every((value) => !value.length);
  const share = whole ? "" : `${number(matching.length)} of `;
  $("#matching").value = cases.lines.length < index.cases ? "Unpacking…" : share + counted(index.cases, "case");
  $("#cases small").textContent = `${number(matching.length)}, failures first`;
  $("#clear").disabled = whole;
  drawVerdicts(chosen);
  drawGroups(chosen, whole);
  drawFamilies(chosen);
  const compared = cases.timings.filter((timing) => timing.ratio);
  // Both are shown or hidden before either is drawn, since that decides their widths.
  $("#speeds").hidden = !compared.length;
  drawPlot("#errors", cases.errors, chosen, ["allowance", "error"]);
  drawPlot("#speeds", compared, chosen, ["reference", "subject"]);
  drawTimings(chosen);
  list("#cases", matching, 30, caseRow, "No case matches.");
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
const applySearch = calmly(() => refine({}));
$("#search").oninput = (event) => {
  filter.search = event.target.value;
  applySearch();
};
for (const name of ["kind", "family"]) $(`#${name}`).onchange = (event) => refine({ [name]: event.target.value });
$("#clear").onclick = () => refine(EVERYTHING);
$("#filters").onsubmit = (event) => event.preventDefault();
onhashchange = () => refine(readFilter());
let width = innerWidth;
onresize = calmly(() => {
  if (width === innerWidth) return;
  width = innerWidth;
  drawCurves();
  draw();
});

drawCurves();
draw();
for (const script of document.querySelectorAll(".part")) cases.add(await unpack(script));
draw();
document.body.dataset.ready = "";
