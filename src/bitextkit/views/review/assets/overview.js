// The whole alignment as a path: source sentences across, target sentences up. A click goes to that place.
import { statusOf } from "./rows.js";

const EDGE = 6;
const COLOURS = { confirmed: "likely", mended: "accent", moved: "doubtful", deleted: "line", blank: "line" };

export class Overview {
  #canvas;
  #rows = [];
  #points = [];
  #at = 0;
  #picture = document.createElement("canvas");

  constructor(canvas, onPick) {
    this.#canvas = canvas;
    canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const distances = this.#points.slice(1).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
      onPick(distances.reduce((best, distance, n) => (distance < distances[best] ? n : best), 0));
    });
    new ResizeObserver(() => this.show(this.#rows)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.show(this.#rows));
  }

  show(rows) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const reached = [[0, 0]];
    for (const row of rows) reached.push([reached.at(-1)[0] + row.source.length, reached.at(-1)[1] + row.target.length]);
    const [across, up] = [width, height].map((size, axis) => (size - 2 * EDGE) / (reached.at(-1)[axis] || 1));
    this.#rows = rows;
    this.#points = reached.map(([x, y]) => [EDGE + x * across, height - EDGE - y * up]);
    // Rows that need a look are drawn last, so that a long text does not hide them.
    const paths = new Map(["line", "likely", "accent", "unpaired", "doubtful", "unlikely"].map((colour) => [colour, new Path2D()]));
    const reachedBy = new Map();
    rows.forEach((row, n) => {
      const status = statusOf(row);
      const path = paths.get(COLOURS[status] ?? status);
      const pixel = Math.round(this.#points[n + 1][0] - this.#points[n + 1][1]);
      if (reachedBy.get(path) === pixel) return;
      reachedBy.set(path, pixel);
      path.moveTo(...this.#points[n]);
      path.lineTo(...this.#points[n + 1]);
    });
    const pen = this.#pen(this.#picture);
    for (const [colour, path] of paths) {
      pen.strokeStyle = this.#colour(colour);
      pen.stroke(path);
    }
    this.point(this.#at);
  }

  point(at) {
    this.#at = at;
    const pen = this.#pen(this.#canvas);
    const ends = this.#points.slice(at, at + 2);
    if (ends.length < 2 || !this.#picture.width || !this.#picture.height) return;
    pen.drawImage(this.#picture, 0, 0, this.#canvas.clientWidth, this.#canvas.clientHeight);
    pen.strokeStyle = this.#colour("accent");
    pen.lineWidth = 2;
    pen.beginPath();
    pen.arc((ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2, 5, 0, 2 * Math.PI);
    pen.stroke();
  }

  #colour(name) {
    return getComputedStyle(this.#canvas).getPropertyValue(`--${name}`);
  }

  /** Clear a canvas, at the screen's resolution. */
  #pen(canvas) {
    [canvas.width, canvas.height] = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((n) => n * devicePixelRatio);
    const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 3, lineCap: "round" });
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }
}
