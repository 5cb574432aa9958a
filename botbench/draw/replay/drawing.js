// The state of the game at a moment, drawn from above, and the bots' health over time.

const COLOURS = ["#7b2fbe", "#d81b7a", "#00695c", "#c25400", "#1d2430", "#0090d0", "#7a7a00", "#8b1a1a"];
const INK = "#1d2430", GREY = "#8b929c";
const RECENT_SECONDS = 8;
const FULL_HEALTH = 100;
const CHART = { left: 30, right: 14, top: 8, bottom: 18 };
// Each marker as its number of corners, the radius of every other corner, and its turn.
const SHAPES = { o: [24, 1, 0], p: [5, 1, 0], "^": [3, 1, 0], v: [3, 1, 0.5], D: [4, 1, 0], "*": [10, 0.45, 0] };

const end = Math.max(0.01, ...replay.bots.map((bot) => bot.time.at(-1)));
const mostHealth = replay.bots.flatMap((bot) => bot.health).reduce((a, b) => Math.max(a, b), FULL_HEALTH);
replay.bots.forEach((bot, number) => {
  bot.colour = COLOURS[number] ?? `hsl(${(137.5 * number) % 360} 70% 40%)`;
});
const allFalls = replay.bots.flatMap(({ falls, colour }) => falls.map((fall) => ({ ...fall, colour })));
allFalls.sort((first, second) => first.time - second.time);

// The index of the last of the rising times that is not after `time`, or -1.
function indexAt(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1; else high = middle;
  }
  return low - 1;
}

// Between samples a bot moves in a straight line, unless it respawned on the way.
function placeOf(bot, time) {
  const i = indexAt(bot.time, time), next = bot.life[i + 1] === bot.life[i] ? i + 1 : i;
  const share = next > i ? (time - bot.time[i]) / (bot.time[next] - bot.time[i]) : 0;
  const between = (values) => values[i] + share * (values[next] - values[i]);
  return { i, x: between(bot.x), y: between(bot.y), floor: bot.floor[i] };
}

const hasStopped = (bot, time) => bot.fault !== "" && time >= bot.time.at(-1);
const isGone = (item, time) => item.gone.some(([from, until]) => from <= time && time < until);
const flagState = (flag, time) => flag.states[indexAt(flag.times, time)];
const upTo = (events, time) => events.filter((event) => event.time <= time);

function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { lineJoin: "round", lineCap: "round", font: "12px system-ui, sans-serif" });
}

function stroke(pen, colour, width, opacity = 1, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

function traceCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawDisc(pen, x, y, radius, colour) {
  traceCircle(pen, x, y, radius);
  pen.fillStyle = colour;
  pen.fill();
}

function drawCross(pen, x, y, colour) {
  pen.beginPath();
  for (const side of [-5, 5]) {
    pen.moveTo(x - 5, y - side);
    pen.lineTo(x + 5, y + side);
  }
  stroke(pen, colour, 2);
}

// Words that are centred on a spot in view stay wholly in view.
function drawText(pen, text, x, y, colour, align = "center") {
  const half = pen.measureText(text).width / 2, width = pen.canvas.clientWidth;
  if (align === "center" && 0 <= x && x <= width) x = Math.min(Math.max(x, half), width - half);
  Object.assign(pen, { textAlign: align, strokeStyle: "#fffc", lineWidth: 3, fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function drawMarker(pen, { marker, colour }, x, y, size) {
  pen.fillStyle = colour;
  if (marker === "P") {
    pen.fillRect(x - size, y - size / 3, 2 * size, (2 * size) / 3);
    pen.fillRect(x - size / 3, y - size, (2 * size) / 3, 2 * size);
    return;
  }
  const [corners, notch, turn] = SHAPES[marker];
  pen.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = 2 * Math.PI * (corner / corners + turn);
    const radius = size * (marker === "o" ? 0.55 : notch < 1 ? 1.5 : 1) * (corner % 2 ? notch : 1);
    pen.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
  }
  pen.fill();
}

function drawEmptySpot(pen, x, y, size) {
  traceCircle(pen, x, y, 0.7 * size);
  stroke(pen, GREY, 1);
}

// `state` is "on foot", "in the air" or "stopped".
function drawBody(pen, x, y, radius, colour, state) {
  if (state === "in the air") {
    drawDisc(pen, x + 3, y + 4, radius, "#0005");
    drawDisc(pen, x, y, radius, "#fff");
    stroke(pen, colour, 3);
  } else {
    drawDisc(pen, x, y, radius, state === "stopped" ? GREY : colour);
    stroke(pen, "#fff", 2);
  }
  if (state === "stopped") {
    Object.assign(pen, { fillStyle: "#fff", textAlign: "center" }).fillText("!", x, y + 4);
  }
}

function drawMap(canvas, camera, floor, time) {
  const pen = freshPen(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
  const project = (x, y) => [
    width / 2 + (x - camera.x) * camera.scale,
    height / 2 + (y - camera.y) * camera.scale,
  ];
  const size = Math.min(Math.max(70 * camera.scale, 4), 9);
  const view = { pen, project, floor, time, size, radius: Math.max(replay.radius * camera.scale, 7) };
  for (const [name, rectangles] of replay.floors[floor].areas) {
    pen.fillStyle = replay.palette[name].colour;
    for (const [lowX, lowY, highX, highY] of rectangles) {
      const [left, top] = project(lowX, lowY).map(Math.floor);
      const [right, bottom] = project(highX, highY).map(Math.ceil);
      if (right > 0 && left < width && bottom > 0 && top < height) {
        pen.fillRect(left, top, right - left, bottom - top);
      }
    }
  }
  for (const bot of replay.bots) drawPlan(view, bot);
  for (const spot of replay.floors[floor].starts) drawMarker(pen, replay.palette.start, ...project(...spot), size);
  for (const item of replay.items.filter((each) => each.floor === floor)) {
    if (isGone(item, time)) drawEmptySpot(pen, ...project(item.x, item.y), size);
    else drawMarker(pen, replay.palette[item.kind], ...project(item.x, item.y), size);
  }
  for (const bot of replay.bots) drawPast(view, bot);
  for (const bot of replay.bots) drawBot(view, bot);
  for (const flag of replay.flags) drawFlag(view, flag);
}

function drawPlan({ pen, project, floor, time }, bot) {
  const plan = (!hasStopped(bot, time) && bot.plans[indexAt(bot.planTimes, time)]) || [];
  pen.beginPath();
  plan.forEach(([x, y, on], i) => {
    pen[on === floor && plan[i - 1]?.[2] === floor ? "lineTo" : "moveTo"](...project(x, y));
  });
  stroke(pen, bot.colour, 1.5, 0.9, [2, 5]);
}

function traceTrail({ pen, project, floor }, bot, first, place) {
  pen.beginPath();
  for (let i = first; i <= place.i; i++) {
    const joined = i > first && bot.floor[i] === floor && bot.life[i] === bot.life[i - 1];
    pen[joined ? "lineTo" : "moveTo"](...project(bot.x[i], bot.y[i]));
  }
  if (place.floor === floor) pen.lineTo(...project(place.x, place.y));
}

// Its trail, its deaths, and for a while the words for its last death and capture.
function drawPast(view, bot) {
  const { pen, project, floor, time } = view, place = placeOf(bot, time);
  traceTrail(view, bot, 0, place);
  stroke(pen, bot.colour, 5, 0.2);
  traceTrail(view, bot, Math.max(indexAt(bot.time, time - RECENT_SECONDS), 0), place);
  stroke(pen, bot.colour, 3, 0.9);
  const falls = upTo(bot.falls, time);
  for (const fall of falls) if (fall.floor === floor) drawCross(pen, ...project(fall.x, fall.y), bot.colour);
  const isRecent = (event) => event?.floor === floor && time - event.time <= RECENT_SECONDS;
  const fall = falls.at(-1), capture = upTo(bot.captures, time).at(-1);
  if (isRecent(fall)) {
    const [x, y] = project(fall.x, fall.y);
    drawText(pen, fall.detail, x, y - 10, bot.colour);
  }
  if (isRecent(capture)) {
    const [x, y] = project(capture.x, capture.y);
    traceCircle(pen, x, y, 18);
    stroke(pen, bot.colour, 3);
    drawText(pen, "captured", x, y - 23, bot.colour);
  }
}

function stateOf(bot, time) {
  if (hasStopped(bot, time)) return "stopped";
  return bot.airborne[indexAt(bot.time, time)] ? "in the air" : "on foot";
}

function drawBot({ pen, project, floor, time, radius }, bot) {
  const place = placeOf(bot, time), [x, y] = project(place.x, place.y);
  if (place.floor !== floor) return;
  drawBody(pen, x, y, radius, bot.colour, stateOf(bot, time));
  if (hasStopped(bot, time)) drawText(pen, bot.fault, x, y + radius + 14, INK);
}

function drawFlag({ pen, project, floor, time, size, radius }, flag) {
  const state = flagState(flag, time), carrier = replay.bots[state.carrier];
  const place = carrier ? placeOf(carrier, time) : state, [x, y] = project(place.x, place.y);
  if (flag.home.floor === floor) drawEmptySpot(pen, ...project(flag.home.x, flag.home.y), size);
  const lift = carrier ? 1.6 * radius : 0;
  if (place.floor === floor) drawMarker(pen, replay.palette[flag.kind], x + lift, y - lift, Math.max(size, 6));
}

const chartWidth = (canvas) => canvas.clientWidth - CHART.left - CHART.right;

function drawHealth(canvas, time) {
  const pen = freshPen(canvas), width = chartWidth(canvas), base = canvas.clientHeight - CHART.bottom;
  const x = (at) => CHART.left + (at / end) * width;
  const y = (health) => base - (health / mostHealth) * (base - CHART.top);
  const least = (60 * end) / width, power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  pen.beginPath();
  for (let tick = 0; tick * step <= end; tick++) {
    pen.moveTo(x(tick * step), CHART.top);
    pen.lineTo(x(tick * step), base + 3);
    drawText(pen, `${+(tick * step).toFixed(3)} s`, x(tick * step), base + 15, INK);
  }
  stroke(pen, "#d5d9df", 1);
  for (const health of [0, mostHealth]) drawText(pen, health, CHART.left - 4, y(health) + 4, INK, "right");
  for (const bot of replay.bots) {
    pen.beginPath();
    bot.time.forEach((at, i) => pen.lineTo(x(at), y(bot.health[i])));
    stroke(pen, bot.colour, 1.5);
    for (const fall of bot.falls) drawCross(pen, x(fall.time), base - 5, bot.colour);
    for (const { time: at } of bot.captures) drawMarker(pen, { marker: "*", colour: bot.colour }, x(at), CHART.top, 5);
    if (bot.fault) drawBody(pen, x(bot.time.at(-1)), y(bot.health.at(-1)), 7, GREY, "stopped");
  }
  let free = 0; // Causes are named where there is room.
  for (const fall of allFalls) {
    const half = pen.measureText(fall.detail).width / 2;
    if (x(fall.time) - half < free) continue;
    drawText(pen, fall.detail, x(fall.time), base - 13, fall.colour);
    free = x(fall.time) + half + 8;
  }
  pen.fillStyle = INK;
  pen.fillRect(x(time) - 1, 0, 2, base);
}
