// The bare geometry of a whole pane. See engine/views/src/picture/chart.rs.
import { meets, type Point, type Rectangle } from "./geometry";

type Sides = [x: number, y: number, width: number, height: number];
type Index = number | null;

interface Packed {
  blocks: [key: number, name: string, sides: Sides, tone: string, roles: string[], region: Index, kin: Index][];
  edges: [from: number, to: number, tone: string, label: string, points: number[]][];
  regions: [id: string, sides: Sides, header: Index][];
}

export interface Region extends Rectangle {
  id: string;
  isLoop: boolean;
}

export interface Block extends Rectangle {
  id: string;
  name: string;
  tone: string;
  roles: string[];
  region?: Region;
  /** The block that it grew out of, or is dissolved into. */
  kin?: string;
}

export interface Edge {
  id: string;
  from: Block;
  to: Block;
  tone: string;
  label: string;
  /** The x and y of each corner in turn. */
  points: number[];
}

export class Chart {
  readonly blocks: Block[];
  readonly edges: Edge[];
  readonly regions: Region[];
  private readonly boxes = new Map<string, Block>();
  private readonly lines = new Map<string, Edge>();

  constructor(json = '{"blocks":[],"edges":[],"regions":[]}') {
    const { blocks, edges, regions }: Packed = JSON.parse(json);
    this.regions = regions.map(([id, [x, y, width, height], header]) => {
      return { id, x, y, width, height, isLoop: header !== null };
    });
    this.blocks = blocks.map(([key, name, [x, y, width, height], tone, roles, within, relative]) => {
      const region = within === null ? undefined : this.regions[within];
      const kin = relative === null ? undefined : `b${relative}`;
      return { id: `b${key}`, name, x, y, width, height, tone, roles, region, kin };
    });
    this.edges = edges.map(([source, target, tone, label, points]) => {
      const [from, to] = [this.blocks[source] as Block, this.blocks[target] as Block];
      return { id: `${from.id}-${to.id}`, from, to, tone, label, points };
    });
    for (const block of this.blocks) this.boxes.set(block.id, block);
    for (const edge of this.edges) this.lines.set(edge.id, edge);
  }

  block(id: string | undefined): Block | undefined {
    return id === undefined ? undefined : this.boxes.get(id);
  }

  edge(id: string): Edge | undefined {
    return this.lines.get(id);
  }

  region(id: string): Region | undefined {
    return this.regions.find((region) => region.id === id);
  }

  blockAt(point: Point): Block | undefined {
    return this.blocks.find((block) => meets(block, { ...point, width: 0, height: 0 }));
  }

  /** Whether any of a part lies in `area`. One that the chart does not know might. */
  reaches(id: string, area: Rectangle): boolean {
    const [block, edge] = [this.block(id), this.edge(id)];
    return block ? meets(block, area) : !edge || crosses(edge, area);
  }
}

export function crosses({ points }: Edge, area: Rectangle): boolean {
  for (let at = 0; at + 3 < points.length; at += 2) {
    const [x, y, toX, toY] = points.slice(at, at + 4) as Sides;
    const segment = { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(x - toX), height: Math.abs(y - toY) };
    if (meets(segment, area)) return true;
  }
  return false;
}
