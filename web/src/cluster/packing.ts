// Lays the schedule out: a row for each node, of which a job fills the part that it has of the node's CPUs.
import type { Block, ClusterNode } from "../api/types";

/** Times across, and rows down. */
export interface Box {
  block: Block;
  start: number;
  end: number;
  top: number;
  bottom: number;
}

const slack = 1e-9;

/** The first gap that is tall enough. If the room is in pieces it overlaps a neighbour, but never leaves its row. */
function findTop(row: number, height: number, neighbours: Box[]): number {
  let top = row;
  for (const box of neighbours.sort((a, b) => a.top - b.top)) {
    if (box.top - top >= height - slack) break;
    top = Math.max(top, box.bottom);
  }
  return Math.min(top, row + 1 - height);
}

/** Joins a block's boxes where they touch, so that a job on whole nodes is one shape. */
function merged(boxes: Box[]): Box[] {
  const result: Box[] = [];
  for (const box of boxes.sort((a, b) => a.top - b.top)) {
    const last = result.at(-1);
    if (last && box.top - last.bottom < slack) last.bottom = box.bottom;
    else result.push({ ...box });
  }
  return result;
}

/** What falls between the two times, in order of start. */
export function pack(blocks: Block[], nodes: ClusterNode[], from: number, until: number): Box[] {
  const rows = new Map(nodes.map((node, row) => [node.name, { row, cpus: node.cpus, open: [] as Box[] }]));
  const inSight = blocks.filter((block) => block.start < until && (block.end ?? until) > from);

  return inSight.sort((a, b) => a.start - b.start).flatMap((block) => {
    const times = { start: Math.max(block.start, from), end: Math.min(block.end ?? until, until) };
    return merged(block.nodes.flatMap(({ name, cpus }) => {
      const node = rows.get(name);
      if (!node) return [];
      if (block.kind === "reservation") return { block, ...times, top: node.row, bottom: node.row + 1 };
      node.open = node.open.filter((box) => box.end > times.start);
      const height = Math.min(1, cpus / node.cpus);
      const top = findTop(node.row, height, node.open);
      const box = { block, ...times, top, bottom: top + height };
      node.open.push(box);
      return box;
    }));
  });
}
