import { Camera } from "./camera";
import { type Block, Chart } from "./chart";
import { Elsewhere } from "./elsewhere";
import { centre, clipped, distance, holds, least, meets, type Point, type Rectangle, union, widened } from "./geometry";
import { Minimap } from "./minimap";
import { GLIDE_MS, prefersStillness, settle } from "./motion";
import { FAR_SCALE, type Host, Pane, ZOOM_STEP } from "./pane";
import { type Look, type Picture, spotOf } from "./protocol";
import { remarked, reveals, takeSought } from "./signals";

/** Steps that come faster than this are not animated, and what can wait is done once they pause for this long. */
const PAUSE_MS = 140;
/** A whole graph with no more characters of markup, about 100 rows, gets all its elements once there is time. */
const SMALL_MARKUP = 50_000;
/** Where typing a letter is no shortcut. */
const TAKES_TEXT = "input, textarea, select, [contenteditable]";

/** Two drawings on one canvas, seen through one camera. */
export class LinkedPanes implements Host {
  readonly camera: Camera;
  private readonly panes: [Pane, Pane];
  private readonly minimap: Minimap;
  private readonly elsewhere: Elsewhere;
  private readonly endings: (() => void)[];
  private picture?: Picture;
  /** What the camera last followed. */
  private occasion = "";
  private shownAt = 0;
  /** The part of the canvas that has its elements. */
  private mounted?: Rectangle;
  private askedWindow?: Rectangle;
  /** The block that the reader has acted on. */
  private pivot?: string;
  private isShowing = false;
  private frame = 0;
  private pause = 0;

  /** Without `onLook`, the picture cannot be asked to change. */
  constructor(
    private readonly before: HTMLElement,
    after: HTMLElement,
    private readonly onLook?: (look: Look) => void,
  ) {
    this.camera = new Camera([before, after], () => this.moved());
    this.panes = [new Pane(before, 0, this), new Pane(after, 1, this)];
    this.minimap = new Minimap(after, this.camera);
    this.elsewhere = new Elsewhere(before, this.camera, (block) => this.visit(block, false));
    this.measure(before);

    const resizes = new ResizeObserver(() => this.measure(before));
    resizes.observe(before);
    const themes = new MutationObserver(() => this.repaint());
    themes.observe(document.documentElement, { attributes: true });
    const listening = new AbortController();
    const { signal } = listening;
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint(), { signal });
    document.addEventListener("keydown", (event) => useShortcut(event, before.closest(".graphs")), { signal });
    this.endings = [
      () => resizes.disconnect(),
      () => themes.disconnect(),
      () => listening.abort(),
      remarked.listen(() => this.mark()),
      reveals.listen(() => this.seek()),
    ];
  }

  /** Shows a picture. The camera goes to its focus if the `occasion`, such as the step, is another than last time. */
  show(picture: Picture, occasion: string): void {
    const { camera, panes } = this;
    const [isFirst, follows] = [!this.picture, `${occasion} ${picture.anchor}` !== this.occasion && !this.pivot];
    const isHurried = performance.now() - this.shownAt < PAUSE_MS;
    const old = panes.map(({ drawing }) => drawing.chart) as [Chart, Chart];
    const charts = picture.charts.map((json, side) => {
      return json === this.picture?.charts[side] ? old[side] : new Chart(json);
    }) as [Chart, Chart];
    // At a scale that fits a whole large function, an excerpt would be a speck.
    if (isExcerpt(picture) && !isExcerpt(this.picture)) camera.comeClose();
    const shift = this.drift(old, charts, follows ? `b${picture.anchor}` : this.pivot);
    Object.assign(this, {
      picture,
      occasion: `${occasion} ${picture.anchor}`,
      pivot: undefined,
      askedWindow: undefined,
    });

    this.isShowing = true;
    camera.setCanvas(picture.width, picture.height);
    if (shift) camera.shift(shift);
    const stays = !follows && shift !== undefined;
    const goal = stays ? camera.transform : camera.showing(picture.focus, isFirst || !shift);
    const isNear = meets(widened(camera.view(), 0.5), camera.view(goal));
    const glides = shift !== undefined && isNear && !isHurried && !prefersStillness();
    if (glides) camera.glide(goal);
    else camera.jump(goal);
    this.isShowing = false;

    settle();
    this.mounted = goal.k < FAR_SCALE ? undefined : widened(union(camera.view(), camera.view(goal)), 0.03);
    for (const side of [0, 1] as const) {
      const { drawing } = panes[side];
      const motion = glides ? { passage: { from: old[side], to: charts[side], shift }, heirs: charts[0] } : undefined;
      drawing.load(side ? picture.after : picture.before, charts[side], picture.width, picture.height);
      drawing.mount(this.mounted, this.mounted && union(this.mounted, this.surroundings()), motion);
      panes[side].hover(undefined);
      panes[side].follow();
    }
    this.elsewhere.load(charts);
    this.paint();
    this.before.dataset.occasion = occasion;
    this.shownAt = performance.now();
    this.afterPause(glides ? GLIDE_MS : PAUSE_MS);
    this.seek();
  }

  zoomIn(): void {
    this.camera.zoomBy(ZOOM_STEP);
  }

  zoomOut(): void {
    this.camera.zoomBy(1 / ZOOM_STEP);
  }

  fit(): void {
    this.camera.fit();
  }

  destroy(): void {
    for (const end of this.endings) end();
    this.camera.stop();
    cancelAnimationFrame(this.frame);
    clearTimeout(this.pause);
  }

  ask(look: Look, about?: string): void {
    if (this.onLook) this.pivot = about;
    this.onLook?.(look);
  }

  visit(block: Block, closely: boolean): void {
    const { camera } = this;
    if (closely) camera.comeClose();
    const goal = camera.showing(widened(block, 0.05), false);
    if (prefersStillness() || !meets(widened(camera.view(), 1), camera.view(goal))) camera.jump(goal);
    else camera.glide(goal);
  }

  anchor(): string {
    return `b${this.picture?.anchor}`;
  }

  /**
   * How far the canvas has moved under a block that was on screen: the `wanted` one, or else the most central.
   * If none is left, the two pictures have nothing to glide between.
   */
  private drift(old: [Chart, Chart], charts: [Chart, Chart], wanted?: string): Point | undefined {
    const view = this.camera.view();
    const survivors = ([1, 0] as const).flatMap((side) =>
      old[side].blocks.flatMap((was) => {
        const now = meets(was, view) && charts[side].block(was.id);
        // After an edit, an id may belong to another block.
        return now && now.name === was.name ? [{ was, now }] : [];
      }),
    );
    const pivot = least(survivors, ({ was }) => (was.id === wanted ? -1 : distance(centre(was), centre(view))));
    if (pivot) return { x: centre(pivot.now).x - centre(pivot.was).x, y: pivot.now.y - pivot.was.y };
    return old[1] === charts[1] ? { x: 0, y: 0 } : undefined;
  }

  private measure(viewport: HTMLElement): void {
    const { camera, picture } = this;
    const size = { width: viewport.clientWidth || 1, height: viewport.clientHeight || 1 };
    if (size.width === camera.size.width && size.height === camera.size.height) return;
    const isReshaped = size.width !== camera.size.width;
    const hadFocus = picture && meets(camera.view(), picture.focus);
    camera.size = size;
    camera.magnification = Number(getComputedStyle(viewport).getPropertyValue("--scale")) || 1;
    if (!picture) return;
    camera.setCanvas(picture.width, picture.height);
    if (hadFocus) camera.jump(camera.showing(picture.focus, isReshaped));
    this.refresh();
  }

  private moved(): void {
    if (this.isShowing) return;
    for (const pane of this.panes) {
      pane.follow();
      pane.hover(undefined);
    }
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.refresh());
  }

  /** Gives elements to what has come into view, or takes them all away for the far view. */
  private refresh(): void {
    const isFar = this.camera.transform.k < FAR_SCALE;
    if (isFar ? this.mounted : !this.mounted || !holds(this.mounted, this.camera.view())) this.mountSurroundings();
    this.paint();
  }

  private mountSurroundings(): void {
    this.mounted = this.camera.transform.k < FAR_SCALE ? undefined : this.surroundings();
    for (const { drawing } of this.panes) drawing.mount(this.mounted);
  }

  private surroundings(): Rectangle {
    const near = widened(this.camera.view(), 0.2);
    if (!this.picture || this.picture.after.length > SMALL_MARKUP || isExcerpt(this.picture)) return near;
    return union(near, { x: 0, y: 0, width: this.picture.width, height: this.picture.height });
  }

  /** The far view also stands in for details that the engine has yet to send. */
  private paint(): void {
    const { camera, picture } = this;
    if (!picture) return;
    const [view, isFar] = [clipped(camera.view(), picture), camera.transform.k < FAR_SCALE];
    const lacksDetail = picture.window !== undefined && !holds(picture.window, view);
    for (const pane of this.panes) pane.paint(isFar || lacksDetail);
    this.minimap.follow(picture.width, picture.height);
    this.elsewhere.follow();
    if (lacksDetail && !isFar && !(this.askedWindow && holds(this.askedWindow, view))) {
      this.askedWindow = clipped(widened(camera.view(), 1), picture);
      this.onLook?.({ Window: this.askedWindow });
    }
  }

  private repaint(): void {
    this.paint();
    this.afterPause(PAUSE_MS);
  }

  private mark(): void {
    for (const { drawing } of this.panes) drawing.mark();
    this.repaint();
  }

  private afterPause(milliseconds: number): void {
    clearTimeout(this.pause);
    this.pause = window.setTimeout(() => {
      if (!this.picture) return;
      // The minimap reads styles, which is cheap only until there are new elements.
      this.minimap.paint(this.panes[1].drawing.chart, this.picture.width, this.picture.height);
      this.mountSurroundings();
      for (const pane of this.panes) pane.writeText();
    }, milliseconds);
  }

  /** Goes to what the page has asked to see. */
  private seek(): void {
    const id = this.picture && takeSought();
    const spot = id && spotOf(id);
    if (!id || !spot) return;
    const block = this.panes[1].drawing.chart.block(id) ?? this.panes[0].drawing.chart.block(id);
    if (block && block.tone !== "ghost" && !block.roles.includes("folded")) {
      this.visit(block, true);
      return;
    }
    this.camera.comeClose();
    // If the spot is the one that the picture has already, no other picture will come.
    if (this.picture && this.occasion.includes(` ${id} `))
      this.camera.jump(this.camera.showing(this.picture.focus, false));
    this.ask({ Spot: spot });
  }
}

function isExcerpt(picture?: Picture): boolean {
  return typeof picture?.coverage === "object";
}

/** Presses or enters the control that has the key as its `aria-keyshortcuts`. */
function useShortcut(event: KeyboardEvent, graphs: Element | null): void {
  if (event.altKey || event.ctrlKey || event.metaKey || (event.target as Element).closest(TAKES_TEXT)) return;
  const controls = [...(graphs?.querySelectorAll<HTMLElement>("[aria-keyshortcuts]") ?? [])];
  const control = controls.find((control) => control.getAttribute("aria-keyshortcuts") === event.key);
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
}
