// The graph in words, for those who do not see it.
import type { Block, Chart, Edge } from "./chart";
import type { Drawing } from "./drawing";

const MOST_BLOCKS = 300;
const MOST_EDGES = 12;
const EDGE_WORDS: Record<string, string> = {
  back: "back edge",
  irreducible: "into an irreducible cycle",
  split: "split edge",
  added: "new edge",
  removed: "removed edge",
  distant: "through blocks that are not shown",
};
const ROW_WORDS: Record<string, string> = { added: "Added: ", removed: "Removed: ", moved: "Moved: " };

/** Such as "%loop: header, latch, changed. Goes to %loop (T, back edge), %exit (F)." */
export function inWords(block: Block, chart: Chart): string {
  const traits = [...block.roles, ...(block.tone === "edited" ? ["changed"] : [])];
  const leaving = chart.edges.filter((edge) => edge.from === block);
  const ways = leaving.slice(0, MOST_EDGES).map(describeEdge);
  if (leaving.length > MOST_EDGES) ways.push(`and ${leaving.length - MOST_EDGES} more`);
  const header = block.region?.isLoop ? chart.block(`b${block.region.id.slice(1)}`) : undefined;
  const home = header ? ` In the loop ${nameOf(header)}.` : block.region ? " In an irreducible cycle." : "";
  const onward = ways.length > 0 ? ` Goes to ${ways.join(", ")}.` : "";
  return `${nameOf(block)}${traits.length > 0 ? `: ${traits.join(", ")}` : ""}.${home}${onward}`;
}

/** A list of the blocks from top to bottom, with their instructions; of a huge graph, those around `near`. */
export function textForm(drawing: Drawing, near: string): HTMLElement {
  const { chart } = drawing;
  const blocks = chart.blocks.toSorted((a, b) => a.y - b.y || a.x - b.x);
  const start = Math.max(
    0,
    blocks.length > MOST_BLOCKS ? blocks.findIndex(({ id }) => id === near) - MOST_BLOCKS / 2 : 0,
  );
  const list = document.createElement("ol");
  for (const block of blocks.slice(start, start + MOST_BLOCKS)) {
    const code = document.createElement("pre");
    code.textContent = [...(drawing.element(block.id)?.querySelectorAll<SVGElement>(".row") ?? [])]
      .map(rowText)
      .join("\n");
    list.appendChild(document.createElement("li")).append(inWords(block, chart), code);
  }
  if (blocks.length > MOST_BLOCKS) {
    list
      .appendChild(document.createElement("li"))
      .append(`${blocks.length - MOST_BLOCKS} more blocks; search for one.`);
  }
  return list;
}

function rowText(row: SVGElement): string {
  const lines = [...row.querySelectorAll("text:not(.sign)")].map((line) => line.textContent?.trim());
  return (ROW_WORDS[row.dataset.change ?? ""] ?? "") + lines.join(" ");
}

function describeEdge({ to, label, tone }: Edge): string {
  const notes = [label, EDGE_WORDS[tone]].filter(Boolean);
  return notes.length > 0 ? `${nameOf(to)} (${notes.join(", ")})` : nameOf(to);
}

function nameOf({ name, tone }: Block): string {
  return tone === "stub" ? name : `%${name}`;
}
