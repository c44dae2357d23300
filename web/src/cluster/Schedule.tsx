// The schedule's card: how far ahead to look, the picture, and its legend.
import { useState } from "preact/hooks";
import type { Polled } from "../api/poll";
import type { Answer, ClusterNode } from "../api/types";
import { day, hour } from "../base/format";
import { Segments } from "../ui/inputs";
import { Card } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Chart } from "./Chart";

const names = { hours: "3 h", half: "12 h", days: "2 d", week: "7 d" };
const spans = { hours: 3 * hour, half: 12 * hour, days: 2 * day, week: 7 * day };
type Span = keyof typeof spans;

/** The shortest in which most jobs end. */
function fittingSpan({ now, blocks }: Answer<"/schedule">): Span {
  const ending = (span: Span) => blocks.filter((block) => (block.end ?? now) <= now + spans[span]).length;
  return (["hours", "half"] as const).find((span) => ending(span) >= blocks.length / 2) ?? "days";
}

export function Schedule({ nodes, polled }: { nodes: ClusterNode[]; polled: Polled<Answer<"/schedule">> }) {
  const [chosen, setChosen] = useState<Span>();
  const span = chosen ?? (polled.value ? fittingSpan(polled.value) : "hours");
  // It is fitted once, so that the scale does not jump as jobs come and go.
  if (!chosen && polled.value?.blocks.length) setChosen(span);
  return (
    <Card title="Schedule" tools={<Segments name="Look ahead" options={names} value={span} onChange={setChosen} />}>
      <Loaded from={polled}>
        {({ now, blocks }) => blocks.length === 0 || nodes.length === 0
          ? <Empty icon="clock" title="Nothing is running or planned"><p><a href="#/jobs/new">Submit a job</a></p></Empty>
          : <Chart nodes={nodes} blocks={blocks} now={now} span={spans[span]} />}
      </Loaded>
      <p class="legend">
        <span><i class="running" />Running</span>
        <span><i class="planned" />Planned</span>
        <span><i class="running mine" /><i class="planned mine" />Mine</span>
        <span><i class="reservation" />Reservation</span>
        <span class="end">Jobs are drawn to their time limits.</span>
      </p>
    </Card>
  );
}
