// What part of the level is in view, and moving it by mouse, trackpad and touch.

const CLOSEST_SCALE = 2;
const WHEEL_PIXELS_TO_DOUBLE = 400, PINCH_PIXELS_TO_DOUBLE = 70;
const PIXELS_OF_DELTA_MODE = [1, 33, 400];

const camera = { x: 0, y: 0, scale: 1 };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function fittingScale(canvas) {
  const [left, top, right, bottom] = replay.room;
  return 0.96 * Math.min(canvas.clientWidth / (right - left), canvas.clientHeight / (bottom - top));
}

function fitLevel(canvas) {
  const [left, top, right, bottom] = replay.room;
  Object.assign(camera, { x: (left + right) / 2, y: (top + bottom) / 2, scale: fittingScale(canvas) });
}

// Move the level by so many pixels, but never out of view.
function pan(canvas, dx, dy) {
  const [left, top, right, bottom] = replay.room;
  const [reachX, reachY] = [canvas.clientWidth, canvas.clientHeight].map((side) => (0.45 * side) / camera.scale);
  camera.x = clamp(camera.x - dx / camera.scale, left - reachX, right + reachX);
  camera.y = clamp(camera.y - dy / camera.scale, top - reachY, bottom + reachY);
}

// What lies at (x, y), in pixels from the middle of the canvas, stays there.
function zoom(canvas, factor, x = 0, y = 0) {
  const fitting = fittingScale(canvas), before = camera.scale;
  camera.scale = clamp(before * factor, fitting / 2, Math.max(CLOSEST_SCALE, fitting));
  pan(canvas, x * (1 - camera.scale / before), y * (1 - camera.scale / before));
}

function steerCamera(canvas, onMove) {
  const pointers = new Map();
  const fromMiddle = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  };
  const grip = () => {
    const [[ax, ay], [bx, by] = [ax, ay]] = pointers.values();
    return { x: (ax + bx) / 2, y: (ay + by) / 2, spread: Math.hypot(ax - bx, ay - by) };
  };
  canvas.onpointerdown = (event) => pointers.set(event.pointerId, fromMiddle(event));
  window.onpointerup = window.onpointercancel = (event) => pointers.delete(event.pointerId);
  window.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, fromMiddle(event));
    const after = grip();
    pan(canvas, after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) zoom(canvas, after.spread / before.spread, after.x, after.y);
    onMove();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    // Browsers report a pinch on a trackpad as a wheel with the control key held.
    const pixels = event.deltaY * PIXELS_OF_DELTA_MODE[event.deltaMode];
    const doublings = -pixels / (event.ctrlKey ? PINCH_PIXELS_TO_DOUBLE : WHEEL_PIXELS_TO_DOUBLE);
    zoom(canvas, 2 ** clamp(doublings, -1, 1), ...fromMiddle(event));
    onMove();
  };
}
