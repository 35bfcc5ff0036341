import type { Camera } from "./camera";
import type { Block, Chart } from "./chart";
import { centre, meets } from "./geometry";
import { CHANGES } from "./sketch";

/** A button that counts the changed blocks which are out of view, and goes to each in turn. */
export class Elsewhere {
  private readonly button = document.createElement("button");
  private changed: Block[] = [];
  /** The position in `changed` of the block that the button last went to. */
  private visited = -1;

  constructor(
    viewport: HTMLElement,
    private readonly camera: Camera,
    visit: (block: Block) => void,
  ) {
    this.button.className = "elsewhere";
    this.button.hidden = true;
    this.button.setAttribute("aria-keyshortcuts", "n");
    this.button.addEventListener("click", () => {
      const unseen = this.unseen();
      const next = unseen.find((block) => this.changed.indexOf(block) > this.visited) ?? unseen[0];
      if (!next) return;
      this.visited = this.changed.indexOf(next);
      visit(next);
    });
    viewport.before(this.button);
  }

  load([before, after]: [Chart, Chart]): void {
    const blocks = [...after.blocks, ...before.blocks].filter(({ tone }) => CHANGES.has(tone));
    this.changed = [...new Map(blocks.map((block) => [block.id, block])).values()];
    this.changed.sort((a, b) => a.y - b.y || a.x - b.x);
  }

  /** Brings the count up to date with the camera. */
  follow(): void {
    const { length } = this.unseen();
    const words = `${length} changed ${length === 1 ? "block" : "blocks"} out of view`;
    this.button.hidden = length === 0;
    if (this.button.textContent !== words) this.button.textContent = words;
  }

  /** A sliver of a block at the side of the view does not show its change. */
  private unseen(): Block[] {
    const view = this.camera.view(this.camera.destination());
    return this.changed.filter((block) => !meets({ ...block, x: centre(block).x, width: 0 }, view));
  }
}
