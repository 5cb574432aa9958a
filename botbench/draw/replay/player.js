// The controls: time, speed, floor and camera. `replay.html#30` opens at 30 seconds.

const SMALLEST_USEFUL_SCALE = 0.03;
const CLOSE_SCALE = 0.15;
const ZOOM_STEP = 1.4, PAN_STEP = 60;
const TALLIES = { score: "captures", islands: "islands" };

const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
let time = 0, playing = false;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addSwatch(parent, colour) {
  add(parent, "span", { className: "swatch" }).style.background = colour;
}

function addToLegend(label, draw) {
  const entry = add(ui.legend, "span");
  draw(freshPen(add(entry, "canvas")));
  entry.append(label);
}

function buildLegend() {
  const areas = replay.floors.flatMap((floor) => floor.areas).map(([name]) => name);
  const used = new Set([...areas, "start", ...[...replay.items, ...replay.flags].map(({ kind }) => kind)]);
  used.delete("floor");
  for (const style of [...used].map((name) => replay.palette[name])) {
    addToLegend(style.label, (pen) => {
      if (style.marker !== "s") return drawMarker(pen, style, 10, 10, 6);
      pen.rect(3, 3, 14, 14);
      Object.assign(pen, { fillStyle: style.colour }).fill();
      stroke(pen, GREY, 1);
    });
  }
  if (replay.items.length || replay.flags.length) addToLegend("taken", (pen) => drawEmptySpot(pen, 10, 10, 7));
  const states = ["on foot", "in the air", ...(replay.bots.some((bot) => bot.fault) ? ["stopped"] : [])];
  for (const state of states) addToLegend(state, (pen) => drawBody(pen, 9, 9, 6, COLOURS[0], state));
  addToLegend("death", (pen) => drawCross(pen, 10, 10, COLOURS[0]));
  add(ui.legend, "span", { textContent: "━ trail\u2003┈ plan" });
}

const secondsText = (moment) => `${moment.toFixed(1)} s`;

function listEvents() {
  const events = replay.bots.flatMap((bot) => [
    ...bot.falls.map((fall) => [fall.time, `${bot.name} died: ${fall.detail}`]),
    ...bot.captures.map((capture) => [capture.time, `${bot.name} captured`]),
    ...bot.respawns.map((at) => [at, `${bot.name} chose to respawn`]),
    ...(bot.fault ? [[bot.time.at(-1), `${bot.name} ${bot.fault}`]] : []),
  ]);
  events.sort(([first], [second]) => first - second);
  ui.events.append(...events.map(([at, text]) => new Option(`${secondsText(at)}, ${text}`, at)));
  ui.events.hidden = !events.length;
}

function describe(bot) {
  const i = indexAt(bot.time, time), fall = upTo(bot.falls, time).at(-1);
  const facts = [`health ${bot.health[i]}`, `deaths ${bot.deaths[i]}`];
  if (fall) facts[1] += ` (last: ${fall.detail} at ${secondsText(fall.time)})`;
  if (replay.tally) facts.push(`${TALLIES[replay.tally]} ${bot[replay.tally][i]}`);
  if (replay.flags.some((flag) => replay.bots[flagState(flag, time).carrier] === bot)) facts.push("has the flag");
  if (hasStopped(bot, time)) facts.unshift(`${bot.fault} at ${secondsText(bot.time.at(-1))}`);
  else if (bot.airborne[i]) facts.push("in the air");
  return facts.join(", ");
}

const readouts = replay.bots.map((bot, number) => {
  ui.watched.add(new Option(bot.name, number));
  const entry = add(ui.bots, "div");
  addSwatch(entry, bot.colour);
  add(entry, "b", { textContent: bot.name });
  const bar = add(entry, "meter", { max: FULL_HEALTH, low: 25, high: 50, optimum: FULL_HEALTH });
  return { bot, bar, text: add(entry, "output") };
});

function show(moment = time) {
  time = clamp(moment, 0, end);
  const watched = replay.bots[ui.watched.value];
  const place = watched ? placeOf(watched, time) : { ...camera, floor: 0 };
  if (ui.follow.checked) Object.assign(camera, { x: place.x, y: place.y });
  const floor = ui.floor.value < 0 ? place.floor : Number(ui.floor.value);
  drawMap(ui.map, camera, floor, time);
  drawHealth(ui.health, time);
  ui.time.value = time;
  ui.clock.textContent = `${secondsText(time)} of ${end} s`;
  if (replay.floors.length > 1) ui.clock.textContent += `, floor ${floor + 1}`;
  for (const { bot, bar, text } of readouts) {
    bar.value = hasStopped(bot, time) ? 0 : bot.health[indexAt(bot.time, time)];
    text.value = describe(bot);
  }
}

function showAddressed() {
  show(parseFloat(location.hash.slice(1)) || 0);
}

// A view that the user has moved stays where they put it.
function showMoved() {
  ui.follow.checked = false;
  show();
}

function setPlaying(wanted) {
  playing = wanted;
  ui.play.textContent = playing ? "Pause" : "Play";
  if (playing && time === end) show(0);
}

let lastFrame = performance.now();
function advance(now) {
  const seconds = Math.min((now - lastFrame) / 1000, 0.25); // A hidden tab gets no frames.
  lastFrame = now;
  if (playing) show(time + seconds * ui.speed.value);
  if (playing && time === end) setPlaying(false);
}

function animate(now) {
  advance(now);
  requestAnimationFrame(animate);
}

function panBy(x, y) {
  pan(ui.map, x * PAN_STEP, y * PAN_STEP);
  showMoved();
}

const KEYS = {
  "+": () => ui.closer.click(),
  "=": () => ui.closer.click(),
  "-": () => ui.farther.click(),
  0: () => ui.fit.click(),
  " ": () => ui.play.click(),
  ArrowLeft: () => panBy(1, 0),
  ArrowRight: () => panBy(-1, 0),
  ArrowUp: () => panBy(0, 1),
  ArrowDown: () => panBy(0, -1),
};

window.onkeydown = (event) => {
  const belongsToControl = event.target.matches?.("button, input, select") && /^( |Arrow)/.test(event.key);
  if (!KEYS[event.key] || belongsToControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
ui.play.onclick = () => setPlaying(!playing);
ui.time.oninput = () => show(Number(ui.time.value));
ui.events.onchange = () => {
  show(Number(ui.events.value));
  ui.events.selectedIndex = 0;
};
ui.health.onclick = (event) => show(((event.offsetX - CHART.left) / chartWidth(ui.health)) * end);
ui.watched.onchange = ui.floor.onchange = ui.follow.onchange = () => show();
ui.fit.onclick = () => { fitLevel(ui.map); showMoved(); };
ui.closer.onclick = () => { zoom(ui.map, ZOOM_STEP); show(); };
ui.farther.onclick = () => { zoom(ui.map, 1 / ZOOM_STEP); show(); };
window.onhashchange = showAddressed;
steerCamera(ui.map, showMoved);
new ResizeObserver(() => show()).observe(ui.map);

replay.floors.forEach((_, floor) => ui.floor.add(new Option(floor + 1, floor)));
ui.floor.parentNode.hidden = replay.floors.length < 2;
ui.watched.parentNode.hidden = replay.bots.length < 2;
ui.time.max = end;
buildLegend();
listEvents();
show(); // The words under the map take their room before the level is fitted.
fitLevel(ui.map);
if (camera.scale < SMALLEST_USEFUL_SCALE) {
  camera.scale = CLOSE_SCALE;
  ui.follow.checked = true;
}
showAddressed();
requestAnimationFrame(animate);
