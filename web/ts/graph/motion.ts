// How the parts of a drawing get from the last picture to this one.
import type { Chart } from "./chart";
import type { Point, Rectangle } from "./geometry";

export const GLIDE_MS = 260;
const TIMING = { duration: GLIDE_MS, easing: "cubic-bezier(0.33, 1, 0.68, 1)" };

export interface Passage {
  from: Chart;
  to: Chart;
  /** What to add to a point of the last canvas to get the point of this one that is at its place on screen. */
  shift: Point;
}

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Asking the page for its animations would make it work out all styles first. */
let playing: Animation[] = [];

/** Ends what still moves. */
export function settle(): void {
  for (const animation of playing) animation.finish();
  playing = [];
}

function play(element: Element | null, frames: Keyframe[] | PropertyIndexedKeyframes, fill: FillMode = "none") {
  const animation = element?.animate(frames, { ...TIMING, fill });
  if (animation) playing.push(animation);
  return animation;
}

/** Animates an element that is in its new place. `old` is the one that it replaces, or itself. */
export function arrive(element: SVGElement, id: string, old: SVGElement | undefined, passage: Passage): void {
  if (element.classList.contains("edge")) arriveEdge(element, id, old, passage);
  else if (element.classList.contains("region")) arriveRegion(element, id, passage);
  else arriveBlock(element, id, passage);
}

/** Fades out a block that has gone, towards the one that it was dissolved into, and then removes it. */
export function depart(element: SVGElement, id: string, heir: string | undefined, { from, to, shift }: Passage): void {
  const block = from.block(id);
  if (!block) {
    element.remove();
    return;
  }
  for (const name of ["data-id", "data-block", "data-roles"]) element.removeAttribute(name);
  element.classList.add("leaving");
  const start = moved(block, shift);
  const frames = { transform: [placed(start), placed(to.block(heir) ?? start)], opacity: [1, 0] };
  play(element, frames, "forwards")?.finished.finally(() => element.remove());
}

function arriveBlock(element: SVGElement, id: string, { from, to, shift }: Passage): void {
  const [block, was] = [to.block(id), from.block(id)];
  const origin = from.block(block?.kin);
  if (block && was) {
    const transform = [placed(moved(was, shift)), placed(block)];
    if (transform[0] !== transform[1]) play(element, { transform });
  } else if (block && origin) {
    const transform = [`${placed(moved(origin, shift))} scale(0.5)`, `${placed(block)} scale(1)`];
    play(element, { transform, opacity: [0.4, 1] });
  } else {
    fadeIn(element);
  }
}

function arriveRegion(element: SVGElement, id: string, { from, to, shift }: Passage): void {
  const [region, was] = [to.region(id), from.region(id)];
  if (!region || !was) return;
  const start = { ...was, ...moved(was, shift) };
  const sides = ({ x, y, width, height }: Rectangle) => {
    return { x: `${x}px`, y: `${y}px`, width: `${width}px`, height: `${height}px` };
  };
  if (start.x === region.x && start.y === region.y && was.width === region.width && was.height === region.height)
    return;
  play(element.querySelector("rect"), [sides(start), sides(region)]);
  slide(element.querySelector(".handle"), { x: start.x - region.x, y: start.y - region.y });
}

function arriveEdge(element: SVGElement, id: string, old: SVGElement | undefined, { from, to, shift }: Passage): void {
  const [points, was] = [to.edge(id)?.points ?? [], from.edge(id)?.points ?? []];
  const offsets = was.map((value, at) => value + (at % 2 ? shift.y : shift.x) - (points[at] ?? Number.NaN));
  const [x = 0, y = 0] = offsets;
  if (was.length > 0 && was.length === points.length && offsets.every((by, at) => by === (at % 2 ? y : x))) {
    slide(element, { x, y });
  } else if (old && was.length === points.length && CSS.supports("d", "none")) {
    for (const part of [".line", ".tip"]) {
      const [start, end] = [old, element].map((edge) => edge.querySelector(part)?.getAttribute("d"));
      const frames = { d: [`path("${start}")`, `path("${end}")`], transform: [placed(shift), "none"] };
      play(element.querySelector(part), frames);
    }
    for (const label of element.querySelectorAll("text, .tag")) slide(label, { x, y });
  } else {
    fadeIn(element);
  }
}

function slide(element: Element | null, from: Point): void {
  if (from.x || from.y) play(element, { transform: [placed(from), "none"] });
}

function fadeIn(element: Element): void {
  play(element, { opacity: 0.25, offset: 0 });
}

function moved({ x, y }: Point, by: Point): Point {
  return { x: x + by.x, y: y + by.y };
}

function placed({ x, y }: Point): string {
  return `translate(${x}px, ${y}px)`;
}
