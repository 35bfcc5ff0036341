// From the engine's markup to elements. All text in it is escaped, so a pattern cannot match what the user wrote.

export const SVG = "http://www.w3.org/2000/svg";
const ROW_START = /(?=<g class="row)/;
const END = "</g>";
/** The attributes that hold ids, in the engine's order. An edit gives other ids to all that comes after it. */
const ID_NAMES = ["data-id", "data-value", "data-incoming"];
const IDS = new RegExp(` (${ID_NAMES.join("|")})="([^"]*)"`, "g");

export function parse(markup: string): SVGElement[] {
  const holder = document.createElementNS(SVG, "g");
  holder.innerHTML = markup;
  return [...holder.children] as SVGElement[];
}

/** Setting an attribute to what it is still costs a layout. */
export function update(element: Element, name: string, value: string): void {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** Changes a block that `was` some markup to what it is `now`. Rows that look the same keep their elements. */
export function patchBlock(block: SVGElement, was: string, now: string): void {
  const [[oldHead, ...oldRows], [head = "", ...rows]] = [partsOf(was), partsOf(now)];
  const oldElements = [...block.children];
  const heading = oldElements.splice(0, oldElements.length - oldRows.length);
  const spare = new Map(oldRows.map((row, at) => [lookOf(row), { row, element: oldElements[at] as Element }]));

  const kept = rows.map((row) => take(spare, lookOf(row)));
  for (const { element } of spare.values()) element.remove();
  const fresh = parse(rows.filter((_, at) => !kept[at]).join(""));
  // A row's place is part of its look, so those that are kept are in order.
  let next: Element | null = null;
  for (let at = rows.length - 1; at >= 0; at--) {
    const old = kept[at];
    if (old && old.row !== rows[at]) renumber(old.element, rows[at] ?? "");
    next = old?.element ?? block.insertBefore(fresh.pop() as Element, next);
  }

  const [model] = head === oldHead ? [] : parse(head + END);
  if (!model) return;
  for (const element of heading) element.remove();
  block.prepend(...model.children);
  for (const name of block.getAttributeNames()) {
    if (name.startsWith("data-") && !model.hasAttribute(name)) block.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) update(block, name, value);
}

/** A block's opening tag with its box and title, and then each row. */
function partsOf(block: string): string[] {
  return block.slice(0, -END.length).split(ROW_START);
}

function lookOf(row: string): string {
  return row.replace(IDS, " $1");
}

function take<Value>(map: Map<string, Value>, key: string): Value | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}

/** Gives a row the ids of other markup with the same look. */
function renumber(row: Element, markup: string): void {
  const ids = markup.matchAll(IDS);
  for (const element of [row, ...row.querySelectorAll("tspan")]) {
    for (const name of ID_NAMES) {
      if (element.hasAttribute(name)) update(element, name, ids.next().value?.[2] ?? "");
    }
  }
}
