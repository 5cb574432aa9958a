// Drawing: the level from above, the bots on it, and their health over time.

const COLOURS = ["#7b2fbe", "#d81b7a", "#00695c", "#c25400", "#1d2430", "#2456d6"];
const RECENT_SECONDS = 8;
const FULL_HEALTH = 100;
// Each marker as its number of corners, the radius of every other corner, and its turn.
const SHAPES = { o: [24, 1, 0], p: [5, 1, 0], "^": [3, 1, 0], v: [3, 1, 0.5], D: [4, 1, 0], "*": [10, 0.45, 0] };

const colourOf = (bot) => COLOURS[replay.bots.indexOf(bot) % COLOURS.length];

// The index of the last of the rising times that is not after `time`, or -1.
function indexAt(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1; else high = middle;
  }
  return low - 1;
}

// Between samples a bot moves in a straight line, unless it died on the way.
function placeOf(bot, time) {
  const i = indexAt(bot.time, time), next = bot.deaths[i + 1] === bot.deaths[i] ? i + 1 : i;
  const share = next > i ? (time - bot.time[i]) / (bot.time[next] - bot.time[i]) : 0;
  const between = (values) => values[i] + share * (values[next] - values[i]);
  return { i, x: between(bot.x), y: between(bot.y), floor: bot.floor[i] };
}

function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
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

function drawMap(canvas, camera, floor, time) {
  const pen = freshPen(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
  const project = (x, y) => [
    width / 2 + (x - camera.x) * camera.scale,
    height / 2 + (y - camera.y) * camera.scale,
  ];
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
  for (const bot of replay.bots) drawPlan(pen, project, bot, floor, time);
  const size = Math.min(Math.max(70 * camera.scale, 4), 9);
  for (const [name, spots] of replay.floors[floor].markers) {
    for (const spot of spots) drawMarker(pen, replay.palette[name], ...project(...spot), size);
  }
  for (const bot of replay.bots) drawBot(pen, project, bot, floor, time, camera.scale);
}

function stroke(pen, colour, width, opacity, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.globalAlpha = 1;
}

function drawPlan(pen, project, bot, floor, time) {
  const plan = bot.plans[indexAt(bot.planTimes, time)] ?? [];
  pen.beginPath();
  plan.forEach(([x, y, on], i) => {
    pen[on === floor && plan[i - 1]?.[2] === floor ? "lineTo" : "moveTo"](...project(x, y));
  });
  stroke(pen, colourOf(bot), 1.5, 0.9, [2, 5]);
}

function traceTrail(pen, project, bot, floor, first, place) {
  pen.beginPath();
  for (let i = first; i <= place.i; i++) {
    const joined = i > first && bot.floor[i] === floor && bot.deaths[i] === bot.deaths[i - 1];
    pen[joined ? "lineTo" : "moveTo"](...project(bot.x[i], bot.y[i]));
  }
  if (place.floor === floor) pen.lineTo(...project(place.x, place.y));
}

function drawBot(pen, project, bot, floor, time, scale) {
  const place = placeOf(bot, time), colour = colourOf(bot);
  traceTrail(pen, project, bot, floor, 0, place);
  stroke(pen, colour, 5, 0.2);
  traceTrail(pen, project, bot, floor, Math.max(indexAt(bot.time, time - RECENT_SECONDS), 0), place);
  stroke(pen, colour, 3, 0.9);
  pen.beginPath();
  for (let i = 0; i < place.i; i++) {
    if (bot.deaths[i + 1] > bot.deaths[i] && bot.floor[i] === floor) {
      traceCross(pen, ...project(bot.x[i], bot.y[i]));
    }
  }
  stroke(pen, colour, 2, 1);
  if (place.floor !== floor) return;
  pen.beginPath();
  pen.arc(...project(place.x, place.y), Math.max(replay.radius * scale, 7), 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
  stroke(pen, "#fff", 2, 1);
}

function traceCross(pen, x, y) {
  for (const side of [-5, 5]) {
    pen.moveTo(x - 5, y - side);
    pen.lineTo(x + 5, y + side);
  }
}

function drawHealth(canvas, time, end) {
  const pen = freshPen(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
  const most = replay.bots.flatMap((bot) => bot.health).reduce((a, b) => Math.max(a, b), FULL_HEALTH);
  for (const bot of replay.bots) {
    pen.beginPath();
    bot.time.forEach((at, i) => {
      pen.lineTo((at / end) * width, height - 2 - (bot.health[i] / most) * (height - 4));
    });
    stroke(pen, colourOf(bot), 1.5, 1);
  }
  pen.fillStyle = "#1d2430";
  pen.fillRect((time / end) * (width - 2), 0, 2, height);
  pen.font = "12px system-ui, sans-serif";
  pen.fillText(`health, 0 to ${most}`, 6, height - 6);
}
