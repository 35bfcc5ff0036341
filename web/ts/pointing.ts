// What the pointer is on in the graphs, in the page's terms; see web/src/exploring.rs.
import { type Hit, onHover, onPick } from "./graph";

type Pointee = { Value: string } | { Incoming: { phi: string; from: string } } | { Role: string };

interface Hover {
  at: Pointee;
  side: number;
  anchor: { x: number; top: number; bottom: number; leftwards: boolean };
}

/** Room for a back edge between a block and its card. */
const GUTTER = 28;

/** Reports hovers and picks until it is stopped. */
export class GraphWatch {
  private readonly stops: (() => void)[];

  constructor(hovered: (hover?: Hover) => void, picked: (id: string | undefined, side: number) => void) {
    document.addEventListener("pointerover", dropNativeTooltip);
    this.stops = [
      () => document.removeEventListener("pointerover", dropNativeTooltip),
      onHover((hit) => hovered(hit && hoverOf(hit))),
      onPick((hit) => picked(hit?.value ?? hit?.inst ?? hit?.block ?? hit?.edge, hit?.side ?? 1)),
    ];
  }

  stop(): void {
    for (const stop of this.stops) stop();
  }
}

function hoverOf(hit: Hit): Hover | undefined {
  const at = pointeeOf(hit);
  return at && { at, side: hit.side, anchor: anchorOf(hit) };
}

/** Beside the block, towards the other pane, so that the card does not cover what it lights up. */
function anchorOf({ rect, side, role }: Hit): Hover["anchor"] {
  const under = document.elementFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
  const [block, pane] = [".block", ".viewport"].map((part) => under?.closest(part)?.getBoundingClientRect());
  if (role || !block || !pane) return { x: rect.left, top: rect.top, bottom: rect.bottom, leftwards: false };
  const x = side === 0 ? Math.min(block.right + GUTTER, pane.right) : Math.max(block.left - GUTTER, pane.left);
  return { x, top: rect.bottom + GUTTER, bottom: rect.top - GUTTER, leftwards: side === 1 };
}

function pointeeOf({ role, incoming, value, inst }: Hit): Pointee | undefined {
  if (role) return { Role: role };
  if (incoming && inst) return { Incoming: { phi: inst, from: incoming } };
  const id = value ?? inst;
  return id ? { Value: id } : undefined;
}

/** The drawing has tooltips for when it stands alone. Here they would lie over the cards, which say more. */
function dropNativeTooltip({ target }: Event): void {
  if (target instanceof SVGElement) target.closest(".row, [data-role]")?.querySelector("title")?.remove();
}
