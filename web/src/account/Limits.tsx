// The limits that bind my jobs.
import type { Limit } from "../api/types";
import { duration, memory, minute, number, ratio } from "../base/format";
import { Meter } from "../ui/Meter";
import { Empty } from "../ui/states";

const resources: Record<string, string> = { cpu: "CPUs", mem: "Memory", node: "Nodes", "gres/gpu": "GPUs" };

function subject({ name, resource }: Limit): string {
  if (name.includes("Wall")) return "Wall time";
  if (resource === "jobs") return name.includes("Submit") ? "Submitted jobs" : "Running jobs";
  return `${resources[resource] ?? resource}${name.includes("Mins") ? " × minutes" : ""}`;
}

function amount({ name, resource }: Limit, value: number): string {
  if (name.includes("Wall")) return duration(value * minute);
  return resource === "mem" && !name.includes("Mins") ? memory(value) : number(value);
}

function LimitRow({ limit }: { limit: Limit }) {
  const source = `${limit.name} of ${limit.owner}`;
  const most = amount(limit, limit.limit);
  if (limit.used === null) {
    return (
      <div class="meter">
        <div><span>{subject(limit)}</span><b>{most} for each job</b></div>
        <p class="muted small">{source}</p>
      </div>
    );
  }
  const figure = `${amount(limit, limit.used)} of ${most}`;
  return <Meter warns name={subject(limit)} part={ratio(limit.used, limit.limit)} figure={figure}>{source}</Meter>;
}

export function Limits({ limits }: { limits: Limit[] }) {
  if (limits.length === 0) return <Empty icon="check" title="No limits"><p>Only those of the partitions apply.</p></Empty>;
  return <ul class="list">{limits.map((limit, index) => <li key={index}><LimitRow limit={limit} /></li>)}</ul>;
}
