// Where the keyboard's cursor goes from a block.
import type { Block, Chart } from "./chart";
import { centre, distance, least } from "./geometry";

export type Direction = "down" | "up" | "left" | "right";

export function neighbour(chart: Chart, block: Block, direction: Direction): Block | undefined {
  const here = centre(block);
  const nearest = (blocks: Block[]) => least(blocks, (other) => distance(centre(other), here));
  const successors = (of: Block) => chart.edges.filter(({ from, to }) => from === of && to !== of).map(({ to }) => to);
  const predecessors = chart.edges.filter(({ from, to }) => to === block && from !== block).map(({ from }) => from);
  const [below, above] = [(other: Block) => other.y > block.y, (other: Block) => other.y < block.y];
  switch (direction) {
    case "down":
      return nearest(successors(block).filter(below)) ?? nearest(successors(block));
    case "up":
      return nearest(predecessors.filter(above)) ?? nearest(predecessors);
    default: {
      // Siblings are taken in one order that has no ties, so that every successor of a branch can be reached.
      const sign = direction === "left" ? -1 : 1;
      const order = (other: Block) => sign * (centre(other).x - here.x || other.y - block.y);
      const parents = new Set(predecessors.filter(above));
      const siblings = chart.edges.filter(({ from, to }) => parents.has(from) && to.y > from.y).map(({ to }) => to);
      const level = chart.blocks.filter((other) => other.y === block.y);
      const onward = [...siblings, ...level].filter((other) => order(other) > 0);
      return least(onward, (other) => sign * (centre(other).x + other.y / 1e7));
    }
  }
}
