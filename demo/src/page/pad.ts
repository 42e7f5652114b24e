// A drawing pad for a pointer or the keyboard. Coordinates run from 0 to 100.
import { byId } from "./elements.ts";

export type Point = [x: number, y: number];

const KEY_STEP = 10;
/** The four corner keys of a number pad give the diagonals. */
const MOVES: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [-1, -1],
  PageUp: [1, -1],
  End: [-1, 1],
  PageDown: [1, 1],
};

const clamp = (value: number) => Math.min(95, Math.max(5, value));
const pathOf = (strokes: Point[][]) => strokes.map((stroke) => `M${stroke[0]}L${stroke.join("L")}`).join("");

/** As the training digits were made: scaled to fill 32 by 32 pixels, then the ink in each block of 4 by 4. */
export function toPixels(strokes: Point[][]): Float32Array {
  const [pen, tallest, widest] = [5.5, 26.5, 17];
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = strokes.flat().map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const scaleY = tallest / Math.max(bottom - top, 10);
  const scaleX = Math.min(1.2 * scaleY, widest / (right - left));
  const place = ([x, y]: Point): Point => [
    16 + (x - (left + right) / 2) * scaleX,
    16 + (y - (top + bottom) / 2) * scaleY,
  ];

  const context = new OffscreenCanvas(32, 32).getContext("2d", { willReadFrequently: true });
  if (context === null) throw new Error("This browser cannot draw on a canvas.");
  Object.assign(context, { lineWidth: pen, lineCap: "round", lineJoin: "round" });
  context.stroke(new Path2D(pathOf(strokes.map((stroke) => stroke.map(place)))));
  const { data } = context.getImageData(0, 0, 32, 32);
  const pixels = new Float32Array(64);
  for (let y = 0; y < 32; y++) {
    for (let x = 0; x < 32; x++) pixels[8 * (y >> 2) + (x >> 2)] += data[4 * (32 * y + x) + 3] / 255 / 16;
  }
  return pixels;
}

export class Pad {
  strokes: Point[][] = [];
  #position: Point = [50, 20];
  #isPenDown = false;
  readonly #surface = byId("pad");
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    const surface = this.#surface;
    surface.onpointerdown = (event) => {
      // Another button opens a menu, and a second finger would join its points to the first one's stroke.
      if (event.button !== 0 || !event.isPrimary) return;
      surface.setPointerCapture(event.pointerId);
      this.#position = this.#pointAt(event);
      this.#setPen(true);
    };
    surface.onpointermove = (event) => {
      if (surface.hasPointerCapture(event.pointerId)) this.#moveTo(this.#pointAt(event));
    };
    surface.onlostpointercapture = () => this.#setPen(false);
    surface.onkeydown = (event) => this.#press(event);
  }

  clear(): void {
    this.strokes = [];
    this.#position = [50, 20];
    this.#setPen(false);
  }

  #pointAt({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = this.#surface.getBoundingClientRect();
    return [clamp((100 * (clientX - left)) / width), clamp((100 * (clientY - top)) / height)];
  }

  #press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [[x, y], move] = [this.#position, MOVES[event.key]];
    if (move) this.#moveTo([clamp(x + KEY_STEP * move[0]), clamp(y + KEY_STEP * move[1])]);
    else if (event.key === " " || event.key === "Enter") {
      if (!event.repeat) this.#setPen(!this.#isPenDown);
    } else if (["Escape", "Backspace", "Delete"].includes(event.key)) this.clear();
    else return;
    event.preventDefault();
  }

  #setPen(isDown: boolean): void {
    this.#isPenDown = isDown;
    if (isDown) this.strokes.push([this.#position]);
    this.#draw();
  }

  #moveTo(point: Point): void {
    this.#position = point;
    if (this.#isPenDown) this.strokes.at(-1)?.push(point);
    this.#draw();
  }

  #draw(): void {
    byId("ink").setAttribute("d", pathOf(this.strokes));
    byId("pen").setAttribute("transform", `translate(${this.#position})`);
    this.#surface.classList.toggle("pen-down", this.#isPenDown);
    this.#surface.classList.toggle("blank", this.strokes.length === 0);
    this.#onChange();
  }
}
