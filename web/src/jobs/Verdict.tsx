// Whether a script would be accepted, and when it would start.
import { post } from "../api/client";
import { usePoll } from "../api/poll";
import type { Accepted } from "../api/types";
import { moment, number, wait } from "../base/format";
import { useSettled } from "../base/hooks";
import { Icon } from "../ui/Icon";
import { Facts } from "../ui/layout";
import { Prose } from "../ui/Prose";
import { Problem, Skeleton } from "../ui/states";

function Forecast({ forecast, advice }: Accepted) {
  if (!forecast) return null; // A test submission has one, or is refused.
  return (
    <>
      <div class="note good">
        <Icon name="check" />
        <div>
          <strong>It would be accepted</strong>
          <p>It would start {wait(forecast.start)}.</p>
        </div>
      </div>
      {advice.map((line) => (
        <div key={line} class="note warn"><Icon name="alert" /><p><Prose text={line} /></p></div>
      ))}
      <Facts of={{
        Partition: forecast.partition,
        Nodes: forecast.nodes,
        CPUs: number(forecast.cpus),
        "Starts by": moment(forecast.start),
      }} />
    </>
  );
}

export function Verdict(typed: { script: string; folder: string }) {
  const script = useSettled(typed.script, 400);
  const folder = useSettled(typed.folder, 400);
  const ask = () => post("/jobs", { body: { script, folder: folder || undefined, test_only: true } });
  const { value, error } = usePoll(ask, [script, folder], 10_000);
  return (
    <div class="stack verdict" aria-live="polite" aria-busy={script !== typed.script || folder !== typed.folder}>
      {error ? <Problem error={error} /> : value ? <Forecast {...value} /> : <Skeleton />}
    </div>
  );
}
