// The schedule's scale, and the marks along its two sides.
import type { ClusterNode } from "../api/types";
import { clock, day, dayOf, hour, minute } from "../base/format";

export interface Scale {
  from: number;
  until: number;
  x: (time: number) => number;
  y: (row: number) => number;
}

const steps = [30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day];
const labelWidth = 64;
const labelHeight = 14;

/** Round times of the reader's zone, far enough apart for their labels. */
function ticks({ from, until, x }: Scale): number[] {
  const step = steps.find((each) => x(from + each) - x(from) >= labelWidth) ?? 4 * day;
  const midnight = new Date(from * 1000).setHours(0, 0, 0, 0) / 1000;
  const all = Array.from({ length: Math.ceil((until - midnight) / step) }, (_, index) => midnight + index * step);
  return all.filter((time) => time > from);
}

export function TimeAxis({ scale, now, rows }: { scale: Scale; now: number; rows: number }) {
  const { x, y } = scale;
  const hasRoom = (time: number) => Math.abs(x(time) - x(now)) > 0.6 * labelWidth && x(scale.until) - x(time) > labelWidth / 3;
  return (
    <g class="times">
      {ticks(scale).map((time) => (
        <g key={time}>
          <line x1={x(time)} x2={x(time)} y1={y(0)} y2={y(rows)} />
          {hasRoom(time) && <text x={x(time)} y={y(0) - 8}>{clock(time) === "00:00" ? dayOf(time) : clock(time)}</text>}
        </g>
      ))}
    </g>
  );
}

/** Names as many nodes as there is room for. */
export function NodeAxis({ scale: { from, x, y }, nodes }: { scale: Scale; nodes: ClusterNode[] }) {
  const crowded = Math.ceil(labelHeight / (y(1) - y(0)));
  const every = crowded > 2 ? 10 * Math.ceil(crowded / 10) : crowded;
  return (
    <g class="names">
      {nodes.map(({ name }, row) => row % every === 0 && <text key={name} x={x(from) - 8} y={y(row + 0.5)}>{name}</text>)}
    </g>
  );
}
