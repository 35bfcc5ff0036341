// A graph from afar: boxes, lines and names on a canvas, which takes thousands of blocks where SVG takes hundreds.
import { type Block, type Chart, crosses, type Edge } from "./chart";
import { meets, type Rectangle } from "./geometry";
import { marks } from "./signals";

/** For each tone of the chart, its variable and the colour that the SVG too falls back to. */
const COLOURS: Record<string, [variable: string, fallback: string]> = {
  paper: ["paper", "#fff"],
  ink: ["ink", "#1b2330"],
  muted: ["muted", "#64748b"],
  header: ["loop", "#1d5fd1"],
  back: ["latch", "#b45309"],
  irreducible: ["cycle", "#7c3aed"],
  split: ["split", "#b5179e"],
  added: ["added", "#15803d"],
  removed: ["removed", "#c62828"],
  edited: ["moved", "#a16207"],
  hot: ["heat", "#f97316"],
};
export const CHANGES = new Set(["split", "added", "removed", "edited"]);
const SIGNS: Record<string, string> = { split: "+", added: "+", removed: "−", edited: "~" };
/** Font sizes, in screen pixels. */
const [SMALLEST_NAME, LARGEST_NAME] = [7, 12];
/** A change is at least this large on screen, so that it can be found in the farthest view. */
const LEAST_CHANGE = 5;

/** Paints the part `view` of a chart over the whole of `canvas`, which is `size` on screen. */
export function sketch(
  canvas: HTMLCanvasElement,
  size: { width: number; height: number },
  chart: Chart,
  view: Rectangle,
  { side, hasNames }: { side: 0 | 1; hasNames: boolean },
): void {
  canvas.width = Math.round(size.width * devicePixelRatio);
  canvas.height = Math.round(size.height * devicePixelRatio);
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const painter = new Painter(context, view, size.width / view.width, size.height / view.height, side);
  painter.regions(chart);
  painter.edges(chart.edges.filter((edge) => crosses(edge, view)));
  const blocks = chart.blocks.filter((block) => meets(block, view));
  for (const block of blocks) if (!CHANGES.has(block.tone)) painter.block(block);
  for (const block of blocks) if (CHANGES.has(block.tone)) painter.block(block);
  if (hasNames) for (const block of blocks) painter.name(block);
}

class Painter {
  private readonly colours = new Map<string, string>();
  private readonly marked: [colour: string, ids: Set<string>][];
  private readonly font: string;
  /** The pixels that have a plain speck already, which more would only blacken. */
  private readonly specks = new Set<number>();

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly view: Rectangle,
    private readonly across: number,
    private readonly down: number,
    side: 0 | 1,
  ) {
    const style = getComputedStyle(context.canvas);
    const variable = (name: string) => style.getPropertyValue(`--cfg-${name}`);
    for (const [tone, [name, fallback]] of Object.entries(COLOURS)) this.colours.set(tone, variable(name) || fallback);
    this.marked = [...marks[side]].map(([layer, ids]) => [variable(`mark-${layer}`), ids]);
    this.font = style.getPropertyValue("--mono");
  }

  regions(chart: Chart): void {
    const { context } = this;
    for (const region of chart.regions.filter((region) => meets(region, this.view))) {
      context.fillStyle = context.strokeStyle = this.colour(region.isLoop ? "header" : "irreducible");
      context.globalAlpha = 0.065;
      context.fillRect(...this.onScreen(region));
      context.globalAlpha = 0.35;
      context.strokeRect(...this.onScreen(region));
    }
  }

  edges(edges: Edge[]): void {
    const { context, view } = this;
    const paths = new Map<string, Path2D>();
    for (const { tone, points } of edges) {
      const path = paths.get(tone) ?? new Path2D();
      paths.set(tone, path);
      for (let at = 0; at < points.length; at += 2) {
        const [x = 0, y = 0] = [points[at], points[at + 1]];
        path[at === 0 ? "moveTo" : "lineTo"]((x - view.x) * this.across, (y - view.y) * this.down);
      }
    }
    for (const [tone, path] of paths) {
      context.strokeStyle = this.colour(tone);
      context.globalAlpha = CHANGES.has(tone) ? 1 : Math.min(0.9, 0.3 + 3 * this.across) / (tone === "distant" ? 3 : 1);
      context.stroke(path);
    }
  }

  block(block: Block): void {
    const { context } = this;
    const isChanged = CHANGES.has(block.tone);
    const sides = this.onScreen(block, isChanged ? LEAST_CHANGE : 1);
    const mark = this.marked.findLast(([colour, ids]) => colour && ids.has(block.id))?.[0];
    const colour = mark ?? this.colour(block.tone);
    const isStrong = mark !== undefined || this.colours.has(block.tone);
    const isTiny = Math.min(sides[2], sides[3]) <= LEAST_CHANGE;
    const pixel = (Math.round(sides[1]) << 12) + Math.round(sides[0] / Math.max(1, sides[2]));
    if (isTiny && !isStrong && this.specks.has(pixel)) return;
    if (isTiny) this.specks.add(pixel);
    context.globalAlpha = 1;
    context.fillStyle = this.colour("paper");
    if (!isTiny) context.fillRect(...sides);
    context.fillStyle = context.strokeStyle = colour;
    context.globalAlpha = isTiny ? (isStrong ? 1 : 0.45) : 0.18;
    if (isTiny || isStrong) context.fillRect(...sides);
    if (isTiny) return;
    context.globalAlpha = isStrong ? 1 : 0.6;
    context.strokeRect(...sides);
  }

  name(block: Block): void {
    const { context } = this;
    const [x, y, width, height] = this.onScreen(block);
    const name = (SIGNS[block.tone] ?? "") + block.name;
    const fitting = Math.max(SMALLEST_NAME + 1, (width - 4) / (0.6 * name.length));
    const size = Math.floor(Math.min(LARGEST_NAME, height - 1, fitting));
    const room = Math.floor((width - 3) / (0.6 * size));
    if (size < SMALLEST_NAME || room < Math.min(4, name.length)) return;
    context.font = `600 ${size}px ${this.font}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.globalAlpha = 1;
    context.fillStyle = this.colour(block.tone === "ghost" || block.tone === "stub" ? "muted" : "ink");
    // The end of a name, with its number, is what tells it from its neighbours.
    context.fillText(name.length <= room ? name : `…${name.slice(1 - room)}`, x + width / 2, y + height / 2 + 0.5);
  }

  private colour(tone: string): string {
    return this.colours.get(tone) ?? this.colours.get("muted") ?? "";
  }

  private onScreen({ x, y, width, height }: Rectangle, least = 1): [number, number, number, number] {
    const { view, across, down } = this;
    return [
      (x - view.x) * across,
      (y - view.y) * down,
      Math.max(least, width * across),
      Math.max(least, height * down),
    ];
  }
}
