// What exercises need of the browser: their figures, and the part of the address that names one.

/** How large a pixel of a figure may be drawn, at least and at most, in `em`. */
const SCALES = [0.042, 0.125] as const;
const shown = new WeakMap<Element, string>();

/** Puts the engine's `svg` in `parent`, and gives each block or edge that `states` has by its id a `data-state`. */
export function showFigure(parent: HTMLElement, svg: string, states: Map<string, string>): void {
  if (shown.get(parent) !== svg) {
    shown.set(parent, svg);
    parent.innerHTML = svg;
    const root = parent.firstElementChild as SVGSVGElement;
    for (const side of ["width", "height"]) {
      const [least, most] = SCALES.map((scale) => `${Number(root.getAttribute(side)) * scale}em`);
      parent.style.setProperty(`--least-${side}`, least ?? "");
      parent.style.setProperty(`--most-${side}`, most ?? "");
    }
    // A line is too thin to aim at.
    for (const line of root.querySelectorAll(".edge > .line")) {
      const reach = line.cloneNode() as Element;
      reach.setAttribute("class", "reach");
      line.before(reach);
    }
  }
  for (const part of parent.querySelectorAll<SVGElement>(".block, .edge")) {
    const state = states.get(idOf(part));
    if (state) part.dataset.state = state;
    else delete part.dataset.state;
  }
}

/** The id of the block or edge that `target` is part of. */
export function partOfFigure(target: Element): string | undefined {
  const part = target.closest<SVGElement>(".block, .edge");
  return part ? idOf(part) : undefined;
}

/** Arrows between the same two blocks count as one. */
function idOf(part: SVGElement): string {
  return part.dataset.id?.replaceAll("+", "") ?? "";
}

/** A long list of steps or moves can push the verdict out of sight. */
export function revealVerdict(): void {
  document.querySelector(".exercise .verdict")?.scrollIntoView({ block: "nearest" });
}

export function queryValue(key: string): string | undefined {
  return new URLSearchParams(location.search).get(key) ?? undefined;
}

/** Gives `keys` these values in the address, or takes out those without one. The rest stays as it is spelled. */
export function writeQuery(keys: string[], values: string[], isNewEntry: boolean): void {
  const others = location.search.split(/[?&]/).filter((pair) => pair && !keys.includes(pair.split("=")[0] ?? ""));
  const url = new URL(location.href);
  url.search = [...others, ...values.map((value, index) => `${keys[index]}=${value}`)].join("&");
  try {
    history[isNewEntry ? "pushState" : "replaceState"](history.state, "", url);
  } catch {
    // Safari refuses writes that come too fast. The next one brings the address up to date.
  }
}
