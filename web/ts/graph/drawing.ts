import { Chart } from "./chart";
import type { Rectangle } from "./geometry";
import { parse, patchBlock, SVG, update } from "./markup";
import { arrive, depart, type Passage } from "./motion";
import { layersOf, marks } from "./signals";

const ID = /data-id="([^"]+)"/;
const LABEL = /aria-label="([^"]+)"/;
const PLACE = / transform="([^"]+)"/;

/** A region, edge or block as the engine drew it, with all text escaped. */
interface Piece {
  id: string;
  /** Without its `transform`, so that a block which only moves keeps its element. */
  markup: string;
  place?: string;
}

interface Mounted extends Piece {
  element: SVGElement;
}

/** One pane's SVG. It has elements only for the pieces near the screen, and keeps those that a step leaves alone. */
export class Drawing {
  chart = new Chart();
  private pieces = new Map<string, Piece>();
  private mounted = new Map<string, Mounted>();
  private svg?: SVGSVGElement;
  private label?: string;
  private readonly layer = document.createElementNS(SVG, "g");
  private hasMarks = false;

  constructor(
    private readonly parent: HTMLElement,
    private readonly side: 0 | 1,
  ) {}

  /** Takes another picture, which the next `mount` shows. */
  load(svg: string, chart: Chart, width: number, height: number): void {
    const [opening, ...lines] = svg.split("\n");
    const closing = lines.pop();
    const label = LABEL.exec(opening ?? "")?.[1];
    if (!this.svg || label !== this.label) {
      this.label = label;
      this.parent.innerHTML = `${opening}${closing}`;
      this.svg = this.parent.firstElementChild as SVGSVGElement;
      this.svg.removeAttribute("viewBox");
      this.svg.append(this.layer);
    }
    update(this.svg, "width", `${width}`);
    update(this.svg, "height", `${height}`);
    this.chart = chart;
    this.pieces = new Map();
    for (const line of lines) {
      const id = ID.exec(line)?.[1] ?? "";
      this.pieces.set(id, { id, markup: line.replace(PLACE, ""), place: PLACE.exec(line)?.[1] });
    }
  }

  /**
   * Gives elements to the pieces in `needed`, and leaves them to those in `kept` that are up to date.
   * `heirs` knows what each block that has gone was dissolved into.
   */
  mount(needed?: Rectangle, kept = needed, motion?: { passage: Passage; heirs: Chart }): void {
    const old = this.mounted;
    const isCurrent = (piece: Piece) => old.get(piece.id)?.markup === piece.markup;
    const wanted = [...this.pieces.values()].filter((piece) => {
      const area = isCurrent(piece) ? kept : needed;
      return area && this.chart.reaches(piece.id, area);
    });
    // Only blocks have a place. Styling and laying out their text is most of a step's time, so they are patched.
    const isKept = (piece: Piece) => isCurrent(piece) || (piece.place && old.has(piece.id));
    const fresh = parse(wanted.map((piece) => (isKept(piece) ? "" : piece.markup)).join(""));
    this.mounted = new Map();
    for (const piece of wanted) {
      const had = isKept(piece) ? old.get(piece.id) : undefined;
      const element = had?.element ?? (fresh.shift() as SVGElement);
      if (had && !isCurrent(piece)) patchBlock(element, had.markup, piece.markup);
      if (!isCurrent(piece)) this.markWithin(element);
      if (piece.place) update(element, "transform", piece.place);
      this.mounted.set(piece.id, { ...piece, element });
    }

    for (const { id, element } of old.values()) {
      if (this.mounted.get(id)?.element === element) continue;
      if (motion && !this.chart.block(id)) depart(element, id, motion.heirs.block(id)?.kin, motion.passage);
      else element.remove();
    }
    let next = this.layer.firstElementChild;
    for (const { id, element } of this.mounted.values()) {
      while (next?.classList.contains("leaving")) next = next.nextElementSibling;
      if (element === next) next = next.nextElementSibling;
      else this.layer.insertBefore(element, next);
      if (motion && needed && this.chart.reaches(id, needed)) arrive(element, id, old.get(id)?.element, motion.passage);
    }
  }

  /** A piece as an element, which need not be in the page. */
  element(id: string): SVGElement | undefined {
    const piece = this.pieces.get(id);
    return this.mounted.get(id)?.element ?? (piece && parse(piece.markup)[0]);
  }

  /** Brings `data-marks` up to date. */
  mark(): void {
    this.markWithin(this.layer);
    this.hasMarks = marks[this.side].size > 0;
  }

  private markWithin(root: SVGElement): void {
    if (!this.hasMarks && marks[this.side].size === 0) return;
    this.hasMarks = true;
    for (const element of [root, ...root.querySelectorAll<SVGElement>("[data-id], [data-value]")]) {
      const layers = layersOf(this.side, element.dataset.id ?? element.dataset.value ?? "");
      if (layers.length > 0) update(element, "data-marks", layers.join(" "));
      else element.removeAttribute("data-marks");
    }
  }
}
