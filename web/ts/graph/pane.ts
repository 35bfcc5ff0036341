import type { Camera } from "./camera";
import type { Block } from "./chart";
import { Drawing } from "./drawing";
import { foldOf, type Look } from "./protocol";
import { type Hit, highlight, hitOn, hovers, picks } from "./signals";
import { sketch } from "./sketch";
import { type Direction, neighbour } from "./walking";
import { inWords, textForm } from "./words";

export const ZOOM_STEP = 1.25;
/** Below this scale, blocks show only their names. */
export const FAR_SCALE = 0.45;

/** How far from an edge a click still selects it, in pixels. */
const EDGE_REACH = 6;
const AROUND = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
] as const;

const LETTERS: Record<string, Direction> = { j: "down", k: "up", h: "left", l: "right" };
const ARROWS: Record<string, Direction> = { ArrowDown: "down", ArrowUp: "up" };

/** What a pane needs of the pair. */
export interface Host {
  camera: Camera;
  /** Asks for another picture of the same step, in which the block `about` should stay where it is. */
  ask(look: Look, about?: string): void;
  /** Moves the camera to a block; if `closely`, near enough to read it. */
  visit(block: Block, closely: boolean): void;
  /** The block that the picture is about. */
  anchor(): string;
}

/** One viewport: its drawing, its far view, its text form, and what the pointer and the keys do in it. */
export class Pane {
  readonly drawing: Drawing;
  private readonly canvas = document.createElement("div");
  private readonly far = document.createElement("canvas");
  private readonly speech = document.createElement("p");
  private readonly text = document.createElement("details");
  private cursor?: string;
  private hovered = "";

  constructor(
    private readonly viewport: HTMLElement,
    private readonly side: 0 | 1,
    private readonly host: Host,
  ) {
    this.canvas.className = "canvas";
    this.far.className = "far";
    this.far.hidden = true;
    this.speech.className = "unseen";
    this.speech.setAttribute("aria-live", "polite");
    this.text.className = "text-form";
    this.text.appendChild(document.createElement("summary")).append("The graph as text");
    viewport.append(this.far, this.canvas);
    viewport.after(this.speech, this.text);
    this.drawing = new Drawing(this.canvas, side);

    this.text.addEventListener("toggle", () => this.writeText());
    viewport.addEventListener("pointermove", (event) => this.hover(event.buttons ? undefined : this.hitAt(event)));
    viewport.addEventListener("pointerleave", () => this.hover(undefined));
    viewport.addEventListener("click", (event) => this.click(event));
    viewport.addEventListener("dblclick", (event) => this.doubleClick(event));
    viewport.addEventListener("keydown", (event) => this.press(event));
    viewport.addEventListener("focus", () => viewport.matches(":focus-visible") && this.walk());
    viewport.addEventListener("blur", () => this.setCursor(undefined));
  }

  /** Moves the drawing under the camera. */
  follow(): void {
    const { x, y, k } = this.host.camera.transform;
    this.canvas.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${k})`;
  }

  /** Paints or hides the far view. */
  paint(isNeeded: boolean): void {
    const { camera } = this.host;
    if (this.far.hidden === isNeeded) this.far.hidden = !isNeeded;
    if (isNeeded) sketch(this.far, camera.size, this.drawing.chart, camera.view(), { side: this.side, hasNames: true });
  }

  /** Keeps the text form up to date while it is open. */
  writeText(): void {
    this.text.querySelector("ol")?.remove();
    if (!this.text.open) return;
    this.text.appendChild(textForm(this.drawing, this.host.anchor())).tabIndex = 0;
  }

  hover(hit: Hit | undefined): void {
    const described = JSON.stringify(hit && { ...hit, rect: undefined }) ?? "";
    if (described !== this.hovered) hovers.emit(hit);
    this.hovered = described;
  }

  private isFar(): boolean {
    return this.host.camera.transform.k < FAR_SCALE;
  }

  private hitAt(event: MouseEvent): Hit | undefined {
    if (!this.isFar()) return hitOn(event.target as Element, this.side);
    const corner = this.viewport.getBoundingClientRect();
    const [x, y] = this.host.camera.transform.invert([event.clientX - corner.x, event.clientY - corner.y]);
    return this.hitOnBlock(this.drawing.chart.blockAt({ x, y }));
  }

  private hitOnBlock(block: Block | undefined): Hit | undefined {
    if (!block || block.tone === "stub") return undefined;
    const [corner, { transform }] = [this.viewport.getBoundingClientRect(), this.host.camera];
    const [x, y] = transform.apply([block.x, block.y]);
    const rect = new DOMRect(corner.x + x, corner.y + y, block.width * transform.k, block.height * transform.k);
    return { side: this.side, rect, block: block.id };
  }

  private click(event: MouseEvent): void {
    if (event.detail <= 1 && !this.operate(event.target as Element))
      picks.emit(this.hitAt(event) ?? this.edgeNear(event));
  }

  /** A line is too thin to aim at, so a click beside it counts. */
  private edgeNear({ clientX, clientY }: MouseEvent): Hit | undefined {
    for (let reach = 1; reach <= EDGE_REACH; reach++) {
      for (const [right, down] of AROUND) {
        const edge = document.elementFromPoint(clientX + right * reach, clientY + down * reach)?.closest(".edge");
        if (edge && this.viewport.contains(edge)) return hitOn(edge, this.side);
      }
    }
    return undefined;
  }

  /** Folds, unfolds or opens what an element belongs to, if it is there for that. */
  private operate(element: Element | undefined): boolean {
    const control = element?.closest<SVGElement>("[data-fold], [data-opens]");
    if (!control) return false;
    const { fold, opens = "" } = control.dataset;
    const box = control.closest<SVGElement>(".block, .stub")?.dataset.id;
    if (!fold) this.host.ask({ Open: opens.split(" ").map(Number) }, box);
    else if (box) this.host.ask({ Unfold: foldOf(fold) }, box);
    else this.host.ask({ Fold: foldOf(fold) }, `b${fold.slice(1)}`);
    return true;
  }

  private doubleClick(event: MouseEvent): void {
    const hit = this.hitAt(event);
    const block = this.drawing.chart.block(hit?.block);
    if (block && this.isFar()) this.host.visit(block, true);
    else if (block && !hit?.inst && !block.roles.includes("folded")) this.fold(block);
  }

  /** Unfolds a folded box, folds the arms of a branch, and otherwise folds the loop or cycle around the block. */
  private fold(block: Block): void {
    const { chart } = this.drawing;
    const heads = block.region?.id.slice(1) === block.id.slice(1);
    const forks = chart.edges.filter(({ from, to }) => from === block && to.y > block.y).length > 1;
    if (block.roles.includes("folded")) this.operate(this.drawing.element(block.id));
    else if (block.region && (heads || !forks || block.roles.includes("exiting"))) {
      const head = `b${block.region.id.slice(1)}`;
      this.host.ask({ Fold: foldOf(block.region.id) }, head);
      if (this.cursor) this.setCursor(head);
    } else if (block.tone !== "stub") this.host.ask({ Fold: foldOf(`f${block.id.slice(1)}`) }, block.id);
  }

  private press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { camera } = this.host;
    const block = this.drawing.chart.block(this.cursor);
    // After a click in the pane, the arrows still move through the steps.
    const direction = LETTERS[event.key] ?? (this.cursor ? ARROWS[event.key] : undefined);
    if (direction) this.walk(direction);
    else if (event.key === "+" || event.key === "=") camera.zoomBy(ZOOM_STEP);
    else if (event.key === "-") camera.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") camera.fit();
    else if (event.key === "f" && block) this.fold(block);
    else if (event.key === "Enter" && block)
      this.operate(this.drawing.element(block.id)) || picks.emit(this.hitOnBlock(block));
    else {
      if (event.key === "Escape") picks.emit(undefined);
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** Moves the cursor, which starts on the change. */
  private walk(direction?: Direction): void {
    const { chart } = this.drawing;
    const here = chart.block(this.cursor);
    const start =
      chart.block(this.host.anchor()) ?? chart.blocks.find(({ tone }) => tone === "edited") ?? chart.blocks[0];
    const next = here && direction ? (neighbour(chart, here, direction) ?? here) : start;
    if (!next) return;
    this.setCursor(next.id);
    this.speech.textContent = inWords(next, chart);
    this.host.visit(next, false);
  }

  private setCursor(id: string | undefined): void {
    this.cursor = id;
    highlight("cursor", id ? [id] : [], this.side);
  }
}
