import type { Camera } from "./camera";
import type { Chart } from "./chart";
import { clipped } from "./geometry";
import { sketch } from "./sketch";

/** The most and the least room that the map takes. A graph too slender for these is stretched. */
const MOST = { width: 88, height: 120 };
const LEAST = 36;
/** The map appears once less than this share of the canvas is in view. */
const SHARE_IN_VIEW = 0.2;

/** The whole canvas in a corner, with a frame around what is in view. Pressing or dragging in it goes there. */
export class Minimap {
  private readonly element = document.createElement("div");
  private readonly map = document.createElement("canvas");
  private readonly frame = document.createElement("div");
  private canvas = { x: 0, y: 0, width: 1, height: 1 };
  private size = MOST;

  constructor(
    viewport: HTMLElement,
    private readonly camera: Camera,
  ) {
    const { element } = this;
    element.className = "minimap";
    element.hidden = true;
    element.append(this.map, this.frame);
    viewport.after(element);
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.goTo(event);
    });
    element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && this.goTo(event));
  }

  paint(chart: Chart, width: number, height: number): void {
    this.canvas = { x: 0, y: 0, width, height };
    const scale = Math.min(MOST.width / width, Math.min(MOST.height, this.camera.size.height / 2) / height);
    this.size = { width: Math.max(LEAST, width * scale), height: Math.max(LEAST, height * scale) };
    Object.assign(this.element.style, { width: `${this.size.width}px`, height: `${this.size.height}px` });
    sketch(this.map, this.size, chart, this.canvas, { side: 1, hasNames: false });
    this.follow(width, height);
  }

  /** Frames the view, unless the map is of another canvas than this and has yet to be painted again. */
  follow(width: number, height: number): void {
    if (width !== this.canvas.width || height !== this.canvas.height) return;
    const view = clipped(this.camera.view(), this.canvas);
    this.element.hidden = view.width * view.height > SHARE_IN_VIEW * width * height;
    const percent = (share: number) => `${100 * share}%`;
    Object.assign(this.frame.style, {
      left: percent(view.x / width),
      top: percent(view.y / height),
      width: percent(view.width / width),
      height: percent(view.height / height),
    });
  }

  private goTo({ clientX, clientY }: PointerEvent): void {
    const { x, y, width, height } = this.map.getBoundingClientRect();
    const { canvas } = this;
    this.camera.centreOn({ x: ((clientX - x) / width) * canvas.width, y: ((clientY - y) / height) * canvas.height });
  }
}
