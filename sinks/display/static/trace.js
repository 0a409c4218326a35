// Pupil diameter against the source's time. Frames with no eye are shaded in the colour of their reason.

import { blankCanvas, colour } from "/web/eye.js";

const LEFT = 30;
const BOTTOM = 18;
const LEAST_SECONDS = 2;
const LEAST_RANGE = 0.15; // of the diameter, so that a steady pupil does not look like noise

export class TraceView {
  points = [];

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.show(this.points)).observe(canvas);
  }

  // Each point is [time, reason, [diameter, diameter]].
  show(points) {
    this.points = points;
    const { pen, width, height } = blankCanvas(this.canvas);
    const floor = height - BOTTOM;
    const start = points[0]?.[0] ?? 0;
    const end = Math.max(points.at(-1)?.[0] ?? 0, start + LEAST_SECONDS);
    const sizes = points.flatMap((point) => point[2]).filter((size) => size !== null);
    const [low, high] = padded(sizes);
    const x = (time) => LEFT + ((time - start) / (end - start)) * (width - LEFT - 5);
    const y = (size) => floor * (1 - (size - low) / (high - low));

    pen.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    pen.textBaseline = "middle";
    for (const size of ticks(low, high, floor / 22)) {
      pen.fillStyle = colour("line");
      pen.fillRect(LEFT, Math.round(y(size)), width, 1);
      pen.fillStyle = colour("muted");
      if (sizes.length && y(size) > 5) pen.fillText(size, 0, y(size));
    }
    pen.textAlign = "center";
    for (const time of ticks(start, end, width / 90)) {
      if (x(time) < width - 16) pen.fillText(`${time} s`, x(time), height - 6);
    }

    pen.globalAlpha = 0.3;
    points.forEach(([time, reason], index) => {
      if (!reason) return;
      const [from, to] = [time, points[index + 1]?.[0] ?? time].map((moment) => Math.round(x(moment)));
      pen.fillStyle = colour(reason) || colour("muted");
      pen.fillRect(from, 0, to - from, floor);
    });
    pen.globalAlpha = 1;
    for (const place of [0, 1]) {
      line(pen, points.map(([time, , both]) => both[place] && [x(time), y(both[place])]), colour(`place-${place}`));
    }
  }
}

// A null breaks the line.
function line(pen, points, style) {
  pen.strokeStyle = pen.fillStyle = style;
  pen.lineWidth = 2;
  pen.lineJoin = pen.lineCap = "round";
  pen.beginPath();
  points.forEach((point, index) => {
    if (point && !points[index - 1]) pen.moveTo(point[0] - 0.1, point[1]);
    if (point) pen.lineTo(...point);
  });
  pen.stroke();
  if (!points.at(-1)) return;
  pen.beginPath();
  pen.arc(...points.at(-1), 3.5, 0, 2 * Math.PI);
  pen.fill();
}

function padded(sizes) {
  if (!sizes.length) return [0, 1];
  const [least, greatest] = [Math.min(...sizes), Math.max(...sizes)];
  const reach = 0.6 * Math.max(greatest - least, LEAST_RANGE * greatest);
  return [(least + greatest) / 2 - reach, (least + greatest) / 2 + reach];
}

// About `wanted` round numbers from `low` to `high`.
function ticks(low, high, wanted) {
  const rough = (high - low) / Math.max(wanted, 1);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= 0.8 * rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => +((first + n) * step).toFixed(3));
}
