"use strict";
// The scatter of any pair of solvers, and whole tables on paper.

const SIDE = 260, MARGIN = 52, TOP = 26;

function draw(parent, tag, attributes, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// An axis runs from its best value to an edge, where the unsolved instances lie.
function timeAxis(values, budget) {
  const edge = 2.5 * budget, low = Math.max(values.reduce((a, b) => Math.min(a, b), budget / 10), 1e-6) / 1.5;
  const ticks = [];
  for (let power = Math.ceil(Math.log10(low)); 10 ** power < edge; power++) ticks.push(10 ** power);
  return {
    ticks,
    title: "Time to the first plan",
    share: (seconds) => Math.log(Math.max(seconds, low) / low) / Math.log(edge / low),
    text: (seconds) => seconds < 1 ? `${+(1000 * seconds).toPrecision(3)} ms` : `${+seconds.toPrecision(3)} s`,
  };
}

function qualityAxis(values) {
  const range = 1 - values.reduce((a, b) => Math.min(a, b), 0.99);
  return {
    ticks: [1, 1 - range / 2, 1 - range],
    title: "Quality: best known cost / cost",
    share: (quality) => 0.05 + (0.85 * (1 - quality)) / range,
    text: (quality) => `${+quality.toFixed(3)}`,
  };
}

function drawScatter(svg, data, pair) {
  const [xs, ys] = pair.map((solver) => solver[svg.dataset.measure]);
  const makeAxis = svg.dataset.measure === "seconds" ? timeAxis : qualityAxis;
  const axis = makeAxis([...xs, ...ys].filter((value) => value !== null), data.budget);
  const along = (value) => SIDE * (value === null ? 1 : axis.share(value));
  const x = (value) => MARGIN + along(value), y = (value) => TOP + SIDE - along(value);
  const text = (value) => (value === null ? "unsolved" : axis.text(value));
  svg.replaceChildren();
  draw(svg, "text", { x: MARGIN + SIDE / 2, y: 14 }, axis.title);
  for (const tick of axis.ticks) {
    draw(svg, "path", { class: "grid", d: `M${x(tick)} ${TOP}v${SIDE}M${MARGIN} ${y(tick)}h${SIDE}` });
    draw(svg, "text", { x: x(tick), y: TOP + SIDE + 14 }, text(tick));
    draw(svg, "text", { x: MARGIN - 3, y: y(tick) + 4, class: "left" }, text(tick));
  }
  draw(svg, "path", { d: `M${MARGIN} ${TOP}v${SIDE}h${SIDE}m${-SIDE} 0l${SIDE} ${-SIDE}` });
  draw(svg, "text", { x: MARGIN + SIDE / 2, y: TOP + SIDE + 30 }, pair[0].name);
  draw(svg, "text", { transform: `translate(4 ${TOP + SIDE / 2}) rotate(-90)` }, pair[1].name);
  data.instances.forEach((name, i) => {
    if (xs[i] === null && ys[i] === null) return;
    const point = xs[i] === null || ys[i] === null
      ? draw(svg, "path", { class: "unsolved", d: `M${x(xs[i]) - 3} ${y(ys[i]) - 3}l6 6m0 -6l-6 6` })
      : draw(svg, "circle", { cx: x(xs[i]), cy: y(ys[i]), r: 3 });
    draw(point, "title", {}, `${name}: ${text(xs[i])} against ${text(ys[i])}`);
  });
}

for (const box of document.querySelectorAll("[data-scatter]")) {
  const choices = [...box.querySelectorAll("select")];
  let data;
  box.ontoggle = box.onchange = () => {
    data ??= JSON.parse(box.dataset.scatter);
    const pair = choices.map((choice) => data.solvers[choice.selectedIndex]);
    for (const svg of box.querySelectorAll("svg")) drawScatter(svg, data, pair);
    const quoted = pair.map(({ name }) => `'${name.replaceAll("'", "'\\''")}'`);
    box.querySelector("code").textContent = `--pair ${quoted.join(" ")}`;
  };
}

window.onbeforeprint = () => {
  for (const part of document.querySelectorAll("details:not([data-scatter])")) part.open = true;
};
