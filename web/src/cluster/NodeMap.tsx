// Each partition, with a square for each of its nodes, coloured by use.
import { useState } from "preact/hooks";
import type { Cluster, ClusterNode, Partition } from "../api/types";
import { duration, memory, number, ratio } from "../base/format";
import { Segments } from "../ui/inputs";
import { Card } from "../ui/layout";
import { Empty } from "../ui/states";
import { stepByKey } from "./keys";
import { Tip } from "./Tip";

const measures = { cpus: "CPUs", memory: "Memory", gpus: "GPUs" };
const mostNamed = 48;
type Measure = keyof typeof measures;

/** Only an idle node gets the first of the five shades, and only a full one the last. */
function lookOf(node: ClusterNode, measure: Measure): string {
  if (node.state === "offline") return "offline";
  if (node[measure] === 0) return "lacking";
  const use = ratio(node[`used_${measure}`], node[measure]);
  return `use-${use >= 1 ? 4 : Math.ceil(3 * use)} ${node.state}`;
}

function describe(node: ClusterNode): string[] {
  return [
    `${node.used_cpus} of ${node.cpus} CPUs`,
    `${memory(node.used_memory)} of ${memory(node.memory)}`,
    node.gpus > 0 ? `${node.used_gpus} of ${node.gpus} ${node.gpu_model} GPUs` : "",
    node.features.length > 0 ? `Features: ${node.features.join(", ")}` : "",
    node.state === "online" ? "" : [`It is ${node.state}`, node.reason].filter(Boolean).join(": "),
  ].filter(Boolean);
}

/** One stop for the Tab key, however many nodes there are. */
function Squares({ name, nodes, measure }: { name: string; nodes: ClusterNode[]; measure: Measure }) {
  const [chosen, setChosen] = useState<{ index: number; x: number; y: number }>();
  const node = chosen && nodes[chosen.index];
  function choose(index: number, square: Element | undefined) {
    if (square instanceof HTMLElement) setChosen({ index, x: square.offsetLeft, y: square.offsetTop + square.offsetHeight });
  }
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const index = stepByKey(event, chosen?.index, nodes.length);
    if (index !== undefined) choose(index, event.currentTarget.children[index]);
  }
  return (
    <div class="squares" role="group" aria-label={`Nodes of ${name}. The arrow keys go through them.`} tabIndex={0}
      onKeyDown={onKeyDown} onBlur={() => setChosen(undefined)} onMouseLeave={() => setChosen(undefined)}>
      {nodes.map((each, index) => (
        <i key={each.name} role="img" aria-label={each.name} class={`${lookOf(each, measure)} ${each === node ? "chosen" : ""}`}
          onMouseEnter={(event) => choose(index, event.currentTarget)} />
      ))}
      {node && <Tip x={chosen.x} y={chosen.y} title={node.name} lines={describe(node)} />}
    </div>
  );
}

function Heading({ partition }: { partition: Partition }) {
  return (
    <div class="row">
      <h3>{partition.name}</h3>
      {partition.is_default && <span class="badge accent">Default</span>}
      {!partition.is_up && <span class="badge bad">Down</span>}
      <span class="muted small">{partition.max_time !== null && `up to ${duration(partition.max_time)}`}</span>
      <span class="muted small end">{number(partition.running)} running · {number(partition.waiting)} waiting</span>
    </div>
  );
}

export function NodeMap({ cluster: { partitions, nodes } }: { cluster: Cluster }) {
  const [measure, setMeasure] = useState<Measure>("cpus");
  return (
    <Card title="Nodes" tools={<Segments name="Colour by" options={measures} value={measure} onChange={setMeasure} />}>
      {partitions.length === 0 && <Empty icon="cluster" title="No nodes to show" />}
      <ul class={nodes.length <= mostNamed ? "partitions named" : "partitions"}>
        {partitions.map((partition) => (
          <li key={partition.name}>
            <Heading partition={partition} />
            <Squares name={partition.name} measure={measure}
              nodes={nodes.filter((node) => node.partitions.includes(partition.name))} />
          </li>
        ))}
      </ul>
      <p class="legend">
        <span>Idle{[0, 1, 2, 3, 4].map((shade) => <i key={shade} class={`use-${shade}`} />)}Full</span>
        <span><i class="use-0 reserved" />Reserved</span>
        <span><i class="offline" />Offline</span>
      </p>
    </Card>
  );
}
