import { type Selection, select } from "d3-selection";
import { type D3ZoomEvent, ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import { holds, type Point, type Rectangle } from "./geometry";
import { GLIDE_MS } from "./motion";

/** Below this scale instructions cannot be read, so a large graph opens on its change instead of whole. */
const READABLE_SCALE = 0.6;
const CLOSE_UP_SCALE = 0.8;
/** How much of the canvas a close-up needs across: a block and some of its neighbours. */
const CLOSE_UP_WIDTH = 560;
const LARGEST_AUTOMATIC_SCALE = 1.1;
const LARGEST_SCALE = 4;
/** The scale stays as it is while it is at least this share of the best one, so that the picture holds still. */
const GOOD_ENOUGH = 0.84;

type Viewport = Selection<HTMLElement, unknown, null, undefined>;

/** One view of a canvas, shared by two viewports: dragging or zooming either moves both. */
export class Camera {
  transform = zoomIdentity;
  /** The size of a viewport. */
  size = { width: 1, height: 1 };
  private canvas: Rectangle = { x: 0, y: 0, width: 1, height: 1 };
  /** How much larger than usual the page's type is. The scales that the camera chooses follow it. */
  magnification = 1;
  private userChoseScale = false;
  private flight = 0;
  private goal?: ZoomTransform;
  private readonly viewports: [Viewport, Viewport];
  private readonly zoom = zoom<HTMLElement, unknown>()
    // A plain wheel scrolls; a pinch arrives as a wheel with Ctrl.
    .filter((event) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button && !scrollsHost(event)))
    .wheelDelta((event) => Math.max(-0.3, Math.min(0.3, -event.deltaY * 0.01)))
    .clickDistance(4)
    .extent(() => [
      [0, 0],
      [this.size.width, this.size.height],
    ])
    .constrain((transform) => this.constrained(transform))
    .on("zoom", (event) => this.moved(event));

  constructor(
    viewports: [HTMLElement, HTMLElement],
    private readonly onMove: () => void,
  ) {
    this.viewports = [select(viewports[0]), select(viewports[1])];
    for (const viewport of this.viewports) {
      viewport.call(this.zoom).on("dblclick.zoom", null);
      viewport.on("wheel.scroll", (event) => this.scroll(event), { passive: false });
    }
  }

  /** The part of the canvas that a viewport shows. */
  view({ x, y, k } = this.transform): Rectangle {
    return { x: -x / k, y: -y / k, width: this.size.width / k, height: this.size.height / k };
  }

  setCanvas(width: number, height: number): void {
    this.canvas = { x: 0, y: 0, width, height };
    this.zoom.scaleExtent([Math.min(this.wholeScale(), this.readableScale()) / 2, LARGEST_SCALE]);
  }

  /** Moves with the canvas, so that what has shifted on it stays where it is on screen. */
  shift(by: Point): void {
    this.jump(this.transform.translate(-by.x, -by.y));
  }

  zoomBy(factor: number): void {
    this.stop();
    this.userChoseScale = true;
    this.zoom.scaleBy(this.viewports[0], factor);
  }

  /** Shows the whole graph. */
  fit(): void {
    this.userChoseScale = this.wholeScale() < this.readableScale();
    this.jump(this.centredOn(this.canvas, this.wholeScale()));
  }

  centreOn(point: Point): void {
    this.jump(this.constrained(this.centredOn({ ...point, width: 0, height: 0 }, this.transform.k)));
  }

  /** Leaves the scale to the camera again, unless the user's can be read. */
  comeClose(): void {
    this.userChoseScale &&= this.transform.k >= this.readableScale();
  }

  /** Where the camera has to be to show `focus`. Unless it starts `afresh`, it moves no more than that takes. */
  showing(focus: Rectangle, afresh: boolean): ZoomTransform {
    const { k } = this.transform;
    const fitsWhole = !this.userChoseScale && this.wholeScale() >= this.readableScale();
    const best = fitsWhole ? this.wholeScale() : this.closeUpScale(focus);
    const mayStay = !afresh && k >= best * GOOD_ENOUGH && k <= (fitsWhole ? best : this.closestScale()) + 1e-6;
    const scale = this.userChoseScale || mayStay ? k : best;
    const stays = scale === k && !afresh;
    if (stays && holds(this.view(), fitsWhole ? this.canvas : focus)) return this.transform;
    if (fitsWhole && !stays) return this.centredOn(this.canvas, scale);
    const { x, y, width, height } = this.view(zoomIdentity.scale(scale));
    const [now, wanted] = [stays ? this.view() : { x: Infinity, y: Infinity }, fitsWhole ? this.canvas : focus];
    const left = startShowing(now.x + x, width, wanted.x, wanted.width, this.canvas.width);
    const top = startShowing(now.y + y, height, wanted.y, wanted.height, this.canvas.height);
    return zoomIdentity.scale(scale).translate(-left, -top);
  }

  jump(to: ZoomTransform): void {
    this.stop();
    this.zoom.transform(this.viewports[0], to);
  }

  glide(to: ZoomTransform): void {
    this.stop();
    const from = this.transform;
    if (from === to) return;
    this.goal = to;
    let start = 0;
    const frame = (now: number) => {
      const progress = 1 - (1 - Math.min(1, (now - start) / GLIDE_MS)) ** 3;
      const between = (part: "k" | "x" | "y") => from[part] + (to[part] - from[part]) * progress;
      const next = progress < 1 ? new ZoomTransform(between("k"), between("x"), between("y")) : to;
      this.zoom.transform(this.viewports[0], next);
      if (progress < 1) this.flight = requestAnimationFrame(frame);
    };
    // Like the blocks, the camera is still in the first frame: another scale would have all text laid out again.
    this.flight = requestAnimationFrame((now) => {
      start = now;
      this.flight = requestAnimationFrame(frame);
    });
  }

  stop(): void {
    cancelAnimationFrame(this.flight);
    this.goal = undefined;
  }

  /** Where the camera is gliding to, or else where it is. */
  destination(): ZoomTransform {
    return this.goal ?? this.transform;
  }

  /** It grows more slowly than the type, as an audience would rather see a small graph whole. */
  private readableScale(): number {
    return (READABLE_SCALE * (1 + this.magnification)) / 2;
  }

  private wholeScale(): number {
    const { size, canvas } = this;
    return Math.min(
      size.width / canvas.width,
      size.height / canvas.height,
      LARGEST_AUTOMATIC_SCALE * this.magnification,
    );
  }

  private closeUpScale(focus: Rectangle): number {
    const { width, height } = this.size;
    return Math.max(this.readableScale(), Math.min(width / focus.width, height / focus.height, this.closestScale()));
  }

  /** A wide pane, as on a projector with the panels put away, spends its room on larger text. */
  private closestScale(): number {
    return Math.max(
      CLOSE_UP_SCALE * this.magnification,
      Math.min(this.size.width / CLOSE_UP_WIDTH, LARGEST_AUTOMATIC_SCALE * this.magnification),
    );
  }

  private centredOn({ x, y, width, height }: Rectangle, k: number): ZoomTransform {
    return new ZoomTransform(k, this.size.width / 2 - (x + width / 2) * k, this.size.height / 2 - (y + height / 2) * k);
  }

  /** Keeps a small canvas in the viewport and the viewport on a large canvas, or no further off than they are. */
  private constrained({ k, x, y }: ZoomTransform): ZoomTransform {
    const within = (offset: number, spare: number, current: number) => {
      const now = k === this.transform.k ? current : 0;
      return Math.max(Math.min(0, spare, now), Math.min(Math.max(0, spare, now), offset));
    };
    const { size, canvas, transform } = this;
    const left = within(x, size.width - canvas.width * k, transform.x);
    return new ZoomTransform(k, left, within(y, size.height - canvas.height * k, transform.y));
  }

  private scroll(event: WheelEvent): void {
    const [view, before] = [this.view(), this.transform];
    if (event.ctrlKey || event.metaKey || scrollsHost(event) || holds(view, this.canvas)) return;
    const [right, down] = event.shiftKey ? [event.deltaX || event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.stop();
    this.zoom.translateBy(this.viewports[0], view.width < this.canvas.width ? -right / before.k : 0, -down / before.k);
    // At the canvas's edge the wheel is the page's again.
    if (this.transform.x !== before.x || this.transform.y !== before.y) event.preventDefault();
  }

  private moved({ transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>): void {
    if (transform === this.transform) return;
    if (sourceEvent) this.stop();
    if (sourceEvent && transform.k !== this.transform.k) this.userChoseScale = true;
    this.transform = transform;
    for (const viewport of this.viewports) {
      if (viewport.property("__zoom") !== transform) this.zoom.transform(viewport, transform);
    }
    this.onMove();
  }
}

/** Where a window of `size`, now at `start`, should begin so as to show the span of `length` at `from`. */
function startShowing(start: number, size: number, from: number, length: number, canvas: number): number {
  if (from >= start && from + length <= start + size) return start;
  if (canvas <= size) return (canvas - size) / 2;
  return Math.max(0, Math.min(canvas - size, length > size ? from : from + (length - size) / 2));
}

/** A reader who scrolls past an embedded graph is not caught in it, until they have clicked or tapped there. */
function scrollsHost({ type }: Event): boolean {
  const isScroll = type === "wheel" || type === "touchstart";
  return isScroll && document.documentElement.dataset.mode === "embed" && !document.hasFocus();
}
