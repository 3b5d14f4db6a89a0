// Plots, on canvases: a million points would be too many elements.

const MARGIN = { left: 62, right: 16, top: 10, bottom: 38 };
const CELL = 3;
// Beyond these powers of ten a point is drawn at the edge, or one wild value would squeeze all others together.
const LEAST_POWER = -18;
const GREATEST_POWER = 3;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Clears a canvas and draws its axes. An axis has `low`, `high`, `ticks`, a `label` for each, and a `title`.
function frame(canvas, xAxis, yAxis) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const share = (axis, value) => (value - axis.low) / (axis.high - axis.low);
  const x = (value) => MARGIN.left + share(xAxis, value) * (right - MARGIN.left);
  const y = (value) => bottom - share(yAxis, value) * (bottom - MARGIN.top);
  const stroke = (points, name) => {
    pen.strokeStyle = colour(name);
    pen.beginPath();
    for (const [across, up] of points) pen.lineTo(x(across), y(up));
    pen.stroke();
  };
  Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: colour("dim"), textAlign: "center" });
  for (const tick of xAxis.ticks) {
    stroke([[tick, yAxis.low], [tick, yAxis.high]], "rule");
    pen.fillText(xAxis.label(tick), x(tick), bottom + 15);
  }
  pen.fillText(xAxis.title, (MARGIN.left + right) / 2, height - 4);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(yAxis.title, -(MARGIN.top + bottom) / 2, 11);
  pen.restore();
  pen.textAlign = "right";
  for (const tick of yAxis.ticks) {
    stroke([[xAxis.low, tick], [xAxis.high, tick]], "rule");
    pen.fillText(yAxis.label(tick), MARGIN.left - 6, y(tick) + 4);
  }
  return { pen, x, y, stroke };
}

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low > high ? [0, 0] : [low, high];
}

function ticks(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

const power = (value) => Math.min(GREATEST_POWER, Math.max(LEAST_POWER, Math.log10(value)));

function logAxis(powers, title) {
  const [least, most] = extent(powers);
  const [low, high] = [Math.floor(least - 0.05), Math.ceil(most + 0.05)];
  const label = (tick) => (tick ? `1e${tick}` : "1");
  return { low, high, ticks: ticks(low, high, Math.ceil((high - low) / 8)), label, title };
}

function linearAxis(values, title) {
  let [low, high] = extent(values);
  const margin = Math.max(Math.abs(low), 1) * 1e-9;
  if (high - low < margin) [low, high] = [low - margin * 1e8, high + margin * 1e8];
  const rough = high / 5 - low / 5;
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  return { low, high, ticks: ticks(low, high, step), label: (tick) => String(Number(tick.toPrecision(6))), title };
}

// Points have `x`, `y` and a `kind`. Of those in one cell only the worst kind is drawn, and can be pointed at.
function scatter(canvas, points, titles, describe, choose) {
  const [xs, ys] = ["x", "y"].map((name) => Float64Array.from(points.map((point) => power(point[name]))));
  const [xAxis, yAxis] = [logAxis(xs, titles[0]), logAxis(ys, titles[1])];
  const { pen, x, y, stroke } = frame(canvas, xAxis, yAxis);
  const equal = [Math.max(xAxis.low, yAxis.low), Math.min(xAxis.high, yAxis.high)];
  if (equal[0] < equal[1]) stroke(equal.map((each) => [each, each]), "dim");
  const cells = new Map();
  points.forEach((point, index) => {
    const [across, down] = [x(xs[index]), y(ys[index])];
    const cell = Math.round(across / CELL) * 4096 + Math.round(down / CELL);
    if (!(cells.get(cell)?.point.kind <= point.kind)) cells.set(cell, { point, across, down });
  });
  const drawn = [...cells.values()].sort((first, second) => second.point.kind - first.point.kind);
  const colours = [0, 1, 2, 3].map((kind) => colour(`kind-${kind}`));
  pen.globalAlpha = 0.7;
  for (const { point, across, down } of drawn) {
    pen.fillStyle = colours[point.kind];
    pen.beginPath();
    pen.arc(across, down, 3.2, 0, 2 * Math.PI);
    pen.fill();
  }
  const under = (event) => drawn.findLast((dot) => Math.hypot(dot.across - event.offsetX, dot.down - event.offsetY) < 6);
  const tip = document.getElementById("tip");
  canvas.onmousemove = (event) => {
    const dot = under(event);
    tip.hidden = !dot;
    canvas.style.cursor = dot ? "pointer" : "";
    if (!dot) return;
    tip.textContent = describe(dot.point);
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 10)}px`;
  };
  canvas.onmouseleave = () => (tip.hidden = true);
  canvas.onclick = (event) => under(event) && choose(under(event).point);
}

function curve(canvas, rounds) {
  const points = rounds.flat();
  const axes = [linearAxis(points.map(([step]) => step), "step"), linearAxis(points.map(([, value]) => value), "")];
  const { pen, x, y, stroke } = frame(canvas, ...axes);
  pen.lineWidth = 1.6;
  rounds.forEach((round, index) => {
    const name = ["link", "kind-3", "kind-1", "kind-2"][index % 4];
    stroke(round, name);
    pen.fillStyle = colour(name);
    for (const [step, value] of round.slice(-1)) pen.fillRect(x(step) - 2, y(value) - 2, 4, 4);
  });
}
