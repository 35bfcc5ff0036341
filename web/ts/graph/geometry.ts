export interface Point {
  x: number;
  y: number;
}

export interface Rectangle extends Point {
  width: number;
  height: number;
}

export function meets(a: Rectangle, b: Rectangle): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}

export function holds(outer: Rectangle, inner: Rectangle): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height
  );
}

export function centre({ x, y, width, height }: Rectangle): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** Grows each side by a share of the rectangle's size. */
export function widened({ x, y, width, height }: Rectangle, share: number): Rectangle {
  return {
    x: x - share * width,
    y: y - share * height,
    width: (1 + 2 * share) * width,
    height: (1 + 2 * share) * height,
  };
}

export function union(a: Rectangle, b: Rectangle): Rectangle {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

/** The part of `area` that lies on a canvas, in whole pixels. */
export function clipped(area: Rectangle, canvas: { width: number; height: number }): Rectangle {
  const [x, y] = [Math.max(0, Math.floor(area.x)), Math.max(0, Math.floor(area.y))];
  const width = Math.min(canvas.width, Math.ceil(area.x + area.width)) - x;
  const height = Math.min(canvas.height, Math.ceil(area.y + area.height)) - y;
  return { x, y, width: Math.max(0, width), height: Math.max(0, height) };
}

/** The item with the least `cost`, if there is any. */
export function least<Item>(items: Iterable<Item>, cost: (item: Item) => number): Item | undefined {
  let best: { item: Item; cost: number } | undefined;
  for (const item of items) {
    const own = cost(item);
    if (!best || own < best.cost) best = { item, cost: own };
  }
  return best?.item;
}
