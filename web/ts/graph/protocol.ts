// What the panes are given and what they ask for. See engine/protocol/src/picture.rs and web/src/looking.rs.
import type { Rectangle } from "./geometry";

export interface Picture {
  before: string;
  after: string;
  charts: [string, string];
  width: number;
  height: number;
  focus: Rectangle;
  anchor: number;
  window?: Rectangle;
  coverage: "Unchanged" | "Whole" | { Excerpt: { shown: number; of: number } };
}

export type Fold = { Loop: number } | { Cycle: number } | { Arms: number };
export type Spot = { Block: number } | { Inst: number };
export type Look = { Fold: Fold } | { Unfold: Fold } | { Open: number[] } | { Spot: Spot } | { Window: Rectangle };

/** Reads an id such as `r3`. */
export function foldOf(id: string): Fold {
  const block = Number(id.slice(1));
  return id.startsWith("r") ? { Loop: block } : id.startsWith("c") ? { Cycle: block } : { Arms: block };
}

/** Reads an id such as `b3` or `i12`. */
export function spotOf(id: string): Spot | undefined {
  const number = Number(id.slice(1));
  return id.startsWith("b") ? { Block: number } : id.startsWith("i") ? { Inst: number } : undefined;
}
