import { type Selection, select } from "d3-selection";
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";

interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** See engine/protocol/src/picture.rs. */
interface Picture {
  before: string;
  after: string;
  width: number;
  height: number;
  focus: Rectangle;
}

/** Below this scale instructions cannot be read, so a large graph opens on its change instead of whole. */
const READABLE_SCALE = 0.6;
const CLOSE_UP_SCALE = 0.8;
const LARGEST_AUTOMATIC_SCALE = 1.1;
const LARGEST_SCALE = 4;

type Pane = Selection<HTMLElement, unknown, null, undefined>;

/** Two drawings on one canvas, seen through one camera: dragging or zooming either moves both. */
export class LinkedPanes {
  private readonly panes: [Pane, Pane];
  private readonly resizes = new ResizeObserver(() => this.follow());
  private readonly zoom = zoom<HTMLElement, unknown>()
    // A plain wheel scrolls; a pinch arrives as a wheel with Ctrl.
    .filter((event) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
    .wheelDelta((event) => Math.max(-0.3, Math.min(0.3, -event.deltaY * 0.01)))
    .on("zoom", (event) => this.moved(event));
  private camera = zoomIdentity;
  private canvas = { width: 1, height: 1 };
  private focus: Rectangle = { x: 0, y: 0, width: 0, height: 0 };
  private userChoseScale = false;

  constructor(before: HTMLElement, after: HTMLElement) {
    this.panes = [select(before), select(after)];
    for (const pane of this.panes) {
      pane.append("div").attr("class", "canvas");
      pane.call(this.zoom).on("wheel.scroll", (event) => this.scroll(pane, event), { passive: false });
    }
    this.resizes.observe(before);
  }

  /** Shows two SVG documents, whose text the engine has escaped, and brings `focus` into view. */
  show({ before, after, width, height, focus }: Picture): void {
    this.panes[0].select(".canvas").html(before);
    this.panes[1].select(".canvas").html(after);
    this.canvas = { width, height };
    this.focus = focus;
    this.zoom.translateExtent([
      [0, 0],
      [width, height],
    ]);
    this.follow();
  }

  zoomBy(factor: number): void {
    this.userChoseScale = true;
    this.zoom.scaleBy(this.panes[0], factor);
  }

  /** Shows the whole graph. */
  fit(): void {
    this.userChoseScale = this.wholeScale() < READABLE_SCALE;
    this.look(this.wholeScale(), 0, 0);
  }

  destroy(): void {
    this.resizes.disconnect();
  }

  private viewport(): { width: number; height: number } {
    const pane = this.panes[0].node();
    return { width: pane?.clientWidth || 1, height: pane?.clientHeight || 1 };
  }

  private wholeScale(): number {
    const { width, height } = this.viewport();
    return Math.min(width / this.canvas.width, height / this.canvas.height, LARGEST_AUTOMATIC_SCALE);
  }

  /** The whole graph if that can be read; otherwise as close as the change allows. */
  private automaticScale(): number {
    if (this.wholeScale() >= READABLE_SCALE) return this.wholeScale();
    const { width, height } = this.viewport();
    return Math.max(READABLE_SCALE, Math.min(width / this.focus.width, height / this.focus.height, CLOSE_UP_SCALE));
  }

  /** Moves no more than it takes to show the change. */
  private follow(): void {
    const { width, height } = this.viewport();
    const { camera, focus } = this;
    this.zoom.scaleExtent([Math.min(this.wholeScale(), READABLE_SCALE) / 2, LARGEST_SCALE]);
    const scale = this.userChoseScale ? camera.k : this.automaticScale();
    // At another scale nothing stays put anyway, so the change may as well be in the middle.
    const [left, top] = scale === camera.k ? camera.invert([0, 0]) : [Infinity, Infinity];
    this.look(
      scale,
      startShowing(left, width / scale, focus.x, focus.width),
      startShowing(top, height / scale, focus.y, focus.height),
    );
  }

  private look(scale: number, left: number, top: number): void {
    this.zoom.transform(this.panes[0], zoomIdentity.scale(scale).translate(-left, -top));
    // Unlike `transform`, this keeps the camera on the canvas.
    this.zoom.translateBy(this.panes[0], 0, 0);
  }

  private scroll(pane: Pane, event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) return;
    const { camera } = this;
    const [right, down] = event.shiftKey ? [event.deltaX || event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.zoom.translateBy(pane, -right / camera.k, -down / camera.k);
    // At the canvas's edge the wheel is the page's again.
    if (this.camera.x !== camera.x || this.camera.y !== camera.y) event.preventDefault();
  }

  private moved({ transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>): void {
    if (transform === this.camera) return;
    if (sourceEvent && transform.k !== this.camera.k) this.userChoseScale = true;
    this.camera = transform;
    for (const pane of this.panes) {
      pane.select(".canvas").style("transform", cssTransform(transform));
      if (pane.property("__zoom") !== transform) this.zoom.transform(pane, transform);
    }
  }
}

function cssTransform({ x, y, k }: ZoomTransform): string {
  return `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${k})`;
}

/** Where a window of `size`, now at `start`, should begin so as to show the span of `length` at `from`. */
function startShowing(start: number, size: number, from: number, length: number): number {
  if (length > size) return from;
  const isVisible = from >= start && from + length <= start + size;
  return isVisible ? start : from + (length - size) / 2;
}
