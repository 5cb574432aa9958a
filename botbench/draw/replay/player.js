// The controls: time, speed, floor and camera. `replay.html#30` opens at 30 seconds.

const SMALLEST_USEFUL_SCALE = 0.03;
const CLOSE_SCALE = 0.15;
const TALLIES = { score: "captures", islands: "islands" };

const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const end = Math.max(0.01, ...replay.bots.map((bot) => bot.time.at(-1)));
const camera = { x: 0, y: 0, scale: 1 };
let time = 0, playing = false;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addSwatch(parent, colour) {
  add(parent, "span", { className: "swatch" }).style.background = colour;
}

function buildLegend() {
  const used = new Set(replay.floors.flatMap((f) => [...f.areas, ...f.markers]).map(([name]) => name));
  used.delete("floor");
  for (const name of used) {
    const entry = add(ui.legend, "span"), style = replay.palette[name];
    if (style.marker === "s") addSwatch(entry, style.colour);
    else drawMarker(freshPen(add(entry, "canvas")), style, 8, 8, 6);
    entry.append(style.label);
  }
  add(ui.legend, "span", { textContent: "━ trail\u2003┈ plan\u2003✕ death" });
}

const readouts = replay.bots.map((bot, number) => {
  ui.watched.add(new Option(bot.name, number));
  const entry = add(ui.bots, "span");
  addSwatch(entry, colourOf(bot));
  add(entry, "b", { textContent: bot.name });
  const bar = add(entry, "meter", { max: FULL_HEALTH, low: 25, high: 50, optimum: FULL_HEALTH });
  return { bot, bar, text: add(entry, "output") };
});

function show(moment = time) {
  time = Math.min(Math.max(moment, 0), end);
  const watched = replay.bots[ui.watched.value];
  const place = watched ? placeOf(watched, time) : { ...camera, floor: 0 };
  if (ui.follow.checked) Object.assign(camera, { x: place.x, y: place.y });
  const floor = ui.floor.value < 0 ? place.floor : Number(ui.floor.value);
  drawMap(ui.map, camera, floor, time);
  drawHealth(ui.health, time, end);
  ui.time.value = time;
  ui.clock.textContent = `${time.toFixed(1)} s of ${end} s`;
  if (replay.floors.length > 1) ui.clock.textContent += `, floor ${floor + 1}`;
  for (const { bot, bar, text } of readouts) {
    const i = indexAt(bot.time, time);
    bar.value = bot.health[i];
    text.value = `health ${bot.health[i]}, deaths ${bot.deaths[i]}`;
    if (replay.tally) text.value += `, ${TALLIES[replay.tally]} ${bot[replay.tally][i]}`;
  }
}

function fitLevel() {
  const [left, top, right, bottom] = replay.room;
  const scale = Math.min(ui.map.clientWidth / (right - left), ui.map.clientHeight / (bottom - top));
  Object.assign(camera, { x: (left + right) / 2, y: (top + bottom) / 2, scale: 0.96 * scale });
  ui.follow.checked = false;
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

ui.play.onclick = () => setPlaying(!playing);
ui.time.oninput = () => show(Number(ui.time.value));
ui.health.onclick = (event) => show((event.offsetX / ui.health.clientWidth) * end);
ui.watched.onchange = ui.floor.onchange = ui.follow.onchange = window.onresize = () => show();
ui.fit.onclick = () => { fitLevel(); show(); };
ui.map.onpointermove = (event) => {
  if (!event.buttons) return;
  ui.follow.checked = false;
  camera.x -= event.movementX / camera.scale;
  camera.y -= event.movementY / camera.scale;
  show();
};
ui.map.onwheel = (event) => {
  event.preventDefault();
  camera.scale *= event.deltaY < 0 ? 1.2 : 1 / 1.2;
  show();
};

replay.floors.forEach((_, floor) => ui.floor.add(new Option(floor + 1, floor)));
ui.floor.parentNode.hidden = replay.floors.length < 2;
ui.watched.parentNode.hidden = replay.bots.length < 2;
ui.time.max = end;
buildLegend();
fitLevel();
if (camera.scale < SMALLEST_USEFUL_SCALE) {
  camera.scale = CLOSE_SCALE;
  ui.follow.checked = true;
}
show(Number(location.hash.slice(1)) || 0);
requestAnimationFrame(animate);
