// The cluster's use in a few figures.
import type { Cluster } from "../api/types";
import { memory, number, percent, ratio } from "../base/format";
import { Bar } from "../ui/Meter";

interface Props {
  name: string;
  part: number;
  all: number;
  format?: (value: number) => string;
}

function Total({ name, part, all, format = number }: Props) {
  return (
    <div class="card total">
      <p class="muted">{name}</p>
      <p><b>{percent(ratio(part, all))}</b> <span class="muted small">{format(part)} of {format(all)}</span></p>
      <Bar name={name} part={ratio(part, all)} />
    </div>
  );
}

export function Totals({ cluster: { nodes } }: { cluster: Cluster }) {
  const sum = (field: `${"" | "used_"}${"cpus" | "memory" | "gpus"}`) => nodes.reduce((total, node) => total + node[field], 0);
  if (nodes.length === 0) return null;
  return (
    <div class="totals">
      <Total name="Nodes online" part={nodes.filter((node) => node.state !== "offline").length} all={nodes.length} />
      <Total name="CPUs in use" part={sum("used_cpus")} all={sum("cpus")} />
      <Total name="Memory in use" part={sum("used_memory")} all={sum("memory")} format={memory} />
      {sum("gpus") > 0 && <Total name="GPUs in use" part={sum("used_gpus")} all={sum("gpus")} />}
    </div>
  );
}
