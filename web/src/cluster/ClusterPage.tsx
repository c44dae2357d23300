// Cluster: its partitions and nodes, the schedule, and the software.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { Cluster } from "../api/types";
import { changeQuery } from "../base/route";
import { Page } from "../ui/layout";
import { Loaded } from "../ui/states";
import { Modules } from "./Modules";
import { NodeMap } from "./NodeMap";
import { Schedule } from "./Schedule";
import { Totals } from "./Totals";

function Filter({ name, any, options, value }: { name: string; any: string; options: string[]; value: string }) {
  return (
    <select aria-label={name} value={value}
      onChange={(event) => changeQuery({ [name.toLowerCase()]: event.currentTarget.value })}>
      <option value="">{any}</option>
      {options.map((option) => <option key={option}>{option}</option>)}
    </select>
  );
}

function narrowed(cluster: Cluster, partition: string, feature: string): Cluster {
  const nodes = cluster.nodes.filter((node) =>
    (!partition || node.partitions.includes(partition)) && (!feature || node.features.includes(feature)));
  const partitions = cluster.partitions.filter(({ name }) =>
    (!partition || name === partition) && (!feature || nodes.some((node) => node.partitions.includes(name))));
  return { ...cluster, nodes, partitions };
}

export function ClusterPage({ query }: { query: URLSearchParams }) {
  const polled = usePoll(() => get("/cluster"));
  const schedule = usePoll(() => get("/schedule"));
  const partition = query.get("partition") ?? "";
  const feature = query.get("feature") ?? "";
  const partitions = polled.value?.partitions.map(({ name }) => name) ?? [];
  const features = [...new Set(polled.value?.nodes.flatMap((node) => node.features))].sort();
  const filters = (
    <>
      <Filter name="Partition" any="All partitions" options={partitions} value={partition} />
      {features.length > 0 && <Filter name="Feature" any="Any feature" options={features} value={feature} />}
    </>
  );
  return (
    <Page title="Cluster" about="What is in use now, and what is planned." tools={filters}>
      <Loaded from={polled}>
        {(whole) => {
          const cluster = narrowed(whole, partition, feature);
          return (
            <>
              <Totals cluster={cluster} />
              <div class="columns overview">
                <NodeMap cluster={cluster} />
                <Schedule nodes={cluster.nodes} polled={schedule} />
              </div>
            </>
          );
        }}
      </Loaded>
      <Modules />
    </Page>
  );
}
