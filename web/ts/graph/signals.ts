// How the rest of the page hears from the panes and points at things in them. All of it outlives the panes.

/** What is under the pointer or the keyboard's cursor. Ids are those of `data-id`, such as `b3` or `i12`. */
export interface Hit {
  side: 0 | 1;
  rect: DOMRect;
  block?: string;
  inst?: string;
  value?: string;
  /** The predecessor, on a phi's input. */
  incoming?: string;
  edge?: string;
  role?: string;
  region?: string;
}

/** A list of listeners. */
class Signal<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  /** Returns what stops the listening. */
  readonly listen = (listener: (value: Value) => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  emit(value: Value): void {
    for (const listener of this.listeners) listener(value);
  }
}

export const hovers = new Signal<Hit | undefined>();
export const picks = new Signal<Hit | undefined>();
export const remarked = new Signal<void>();
export const reveals = new Signal<void>();

export const onHover = hovers.listen;
export const onPick = picks.listen;

/** For each side, the ids in each layer of marks. */
export const marks = [new Map<string, Set<string>>(), new Map<string, Set<string>>()] as const;

/** Replaces a layer of marks, on one side or both. What it names gets the layer's name in `data-marks`. */
export function highlight(layer: string, ids: string[], side?: 0 | 1): void {
  let hasChanged = false;
  for (const layers of side === undefined ? marks : [marks[side]]) {
    hasChanged = layers.delete(layer) || ids.length > 0 || hasChanged;
    if (ids.length > 0) layers.set(layer, new Set(ids));
  }
  if (hasChanged) remarked.emit();
}

export function layersOf(side: 0 | 1, id: string): string[] {
  return [...marks[side]].filter(([, ids]) => ids.has(id)).map(([layer]) => layer);
}

let sought: string | undefined;

/** Brings a block or instruction into view, now or when the panes next appear. */
export function reveal(id: string): void {
  sought = id;
  reveals.emit();
}

export function takeSought(): string | undefined {
  const id = sought;
  sought = undefined;
  return id;
}

/** What an element of a drawing is part of, if anything. */
export function hitOn(element: Element, side: 0 | 1): Hit | undefined {
  const data = (selector: string, name = "id") => element.closest<SVGElement>(selector)?.dataset[name];
  const part = element.closest("[data-value], [data-incoming], [data-role], .row[data-id], .block, .edge, .handle");
  return part
    ? {
        side,
        rect: part.getBoundingClientRect(),
        block: data(".block"),
        inst: data(".row"),
        value: data("[data-value]", "value"),
        incoming: data("[data-incoming]", "incoming"),
        edge: data(".edge"),
        role: data("[data-role]", "role"),
        region: data(".region"),
      }
    : undefined;
}
