// How much a job used of what it held.
import type { JobDetail } from "../api/types";
import * as format from "../base/format";
import { Card } from "../ui/layout";
import { Meter } from "../ui/Meter";

type Props = NonNullable<JobDetail["efficiency"]> & { elapsed: number };

export function Efficiency({ cpu, memory, peak_memory, time, elapsed }: Props) {
  return (
    <Card title="Efficiency" about="A job that asks for less starts sooner.">
      <Meter name="CPU" part={cpu} figure={format.percent(cpu)}>of its cores' time</Meter>
      <Meter warns name="Memory" part={memory ?? 0} figure={memory === null ? "" : format.percent(memory)}>
        {format.memory(peak_memory)} at its peak
      </Meter>
      {time !== null && (
        <Meter warns name="Time" part={time} figure={format.percent(time)}>{format.duration(elapsed)} used</Meter>
      )}
    </Card>
  );
}
