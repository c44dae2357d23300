// Nodes against time. Blocks of one look share a path, since thousands of elements would be slow to draw.
import { useMemo, useRef, useState } from "preact/hooks";
import type { Block, ClusterNode } from "../api/types";
import { capitalized, count, moment } from "../base/format";
import { useWidth } from "../base/hooks";
import { go, jobHash } from "../base/route";
import { NodeAxis, type Scale, TimeAxis } from "./axes";
import { stepByKey } from "./keys";
import { type Box, pack } from "./packing";
import { Tip } from "./Tip";

const looks = ["reservation", "planned", "running", "planned mine", "running mine"];
const lookOf = (block: Block) => (block.is_mine && block.kind !== "reservation" ? `${block.kind} mine` : block.kind);
const keyOf = (block: Block) => `${block.kind} ${block.id} ${block.name}`;
const characterWidth = 6.5;
const axisHeight = 22;
const fullHeight = 520;

/** A little short of its bounds, which parts it from its neighbours. Mine are never too thin to see. */
function outline(box: Box, { x, y }: Scale): string {
  const width = Math.max(x(box.end) - x(box.start) - 1, 1);
  const room = y(box.bottom) - y(box.top);
  const height = Math.max(room - Math.min(1, room / 8), box.block.is_mine ? 1.5 : 0);
  return `M${x(box.start).toFixed(1)} ${y(box.top).toFixed(2)}h${width.toFixed(1)}v${height.toFixed(2)}h${(-width).toFixed(1)}z`;
}

function Label({ box, scale: { x, y } }: { box: Box; scale: Scale }) {
  const room = Math.floor((x(box.end) - x(box.start) - 10) / characterWidth);
  const { name } = box.block;
  if (room < 4) return null;
  return (
    <text class={lookOf(box.block)} x={x(box.start) + 5} y={y((box.top + box.bottom) / 2)}>
      {name.length > room ? `${name.slice(0, room - 1)}…` : name}
    </text>
  );
}

function Blocks({ boxes, scale }: { boxes: Box[]; scale: Scale }) {
  const pathOf = (look: string) => boxes.filter((box) => lookOf(box.block) === look).map((box) => outline(box, scale)).join("");
  const tall = boxes.filter((box) => scale.y(box.bottom) - scale.y(box.top) >= 13);
  return (
    <g class="blocks">
      {looks.map((look) => <path key={look} class={look} d={pathOf(look)} />)}
      {tall.map((box, index) => <Label key={index} box={box} scale={scale} />)}
    </g>
  );
}

function describe(block: Block): string[] {
  return [
    block.kind === "reservation" ? "Reservation" : `${capitalized(block.kind)} job ${block.id} of ${block.user}`,
    block.nodes.length === 1 ? `On ${block.nodes[0]?.name ?? ""}` : `On ${count(block.nodes.length, "node")}`,
    `${moment(block.start)} to ${block.end === null ? "no set end" : moment(block.end)}`,
  ];
}

function makeScale(nodes: ClusterNode[], now: number, span: number, width: number): Scale {
  const [from, until] = [now - span / 24, now + span];
  const left = 12 + characterWidth * nodes.reduce((longest, node) => Math.max(longest, node.name.length), 0);
  const rowHeight = Math.min(Math.max(fullHeight / nodes.length, 1), 56);
  return {
    from,
    until,
    x: (time) => left + ((time - from) / (until - from)) * (width - left),
    y: (row) => axisHeight + row * rowHeight,
  };
}

export function Chart({ nodes, blocks, now, span }: { nodes: ClusterNode[]; blocks: Block[]; now: number; span: number }) {
  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);
  const scale = useMemo(() => makeScale(nodes, now, span, width), [nodes, now, span, width]);
  const { x, y, from, until } = scale;
  const boxes = useMemo(() => pack(blocks, nodes, from, until), [blocks, nodes, from, until]);
  const picture = useMemo(() => <Blocks boxes={boxes} scale={scale} />, [boxes, scale]);
  // By its key, which lasts from one answer to the next.
  const [chosen, setChosen] = useState<{ key: string; x: number; y: number }>();
  const marked = chosen ? boxes.filter((box) => keyOf(box.block) === chosen.key) : [];
  const block = marked[0]?.block;

  function point({ offsetX, offsetY }: MouseEvent) {
    const box = boxes.findLast((each) =>
      x(each.start) <= offsetX && offsetX < x(each.end) && y(each.top) <= offsetY && offsetY < y(each.bottom));
    setChosen(box && { key: keyOf(box.block), x: offsetX, y: offsetY + 12 });
  }
  function open() {
    if (block?.id) go(jobHash(block.id));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") open();
    const order = [...new Set(boxes.map((box) => box.block))];
    const next = order[stepByKey(event, block && order.indexOf(block), order.length) ?? -1];
    const box = boxes.find((each) => each.block === next);
    if (box) setChosen({ key: keyOf(box.block), x: x(box.start), y: y(box.bottom) });
  }

  return (
    <div ref={frame} class="chart" role="group" tabIndex={0} onKeyDown={onKeyDown} onBlur={() => setChosen(undefined)}
      aria-label="Nodes against time. The arrow keys go through the jobs, and Enter opens one.">
      {width > 0 && (
        <svg width={width} height={y(nodes.length)} aria-hidden="true" class={block?.id ? "pointing" : ""}
          onMouseMove={point} onMouseLeave={() => setChosen(undefined)} onClick={open}>
          <rect class="ground" x={x(from)} y={y(0)} width={x(until) - x(from)} height={y(nodes.length) - y(0)} />
          <TimeAxis scale={scale} now={now} rows={nodes.length} />
          <NodeAxis scale={scale} nodes={nodes} />
          {picture}
          <path class="marked" d={marked.map((box) => outline(box, scale)).join("")} />
          <g class="now">
            <line x1={x(now)} x2={x(now)} y1={y(0) - 4} y2={y(nodes.length)} />
            <text x={x(now)} y={y(0) - 8}>Now</text>
          </g>
        </svg>
      )}
      {chosen && block && <Tip x={chosen.x} y={chosen.y} title={block.name} lines={describe(block)} />}
    </div>
  );
}
