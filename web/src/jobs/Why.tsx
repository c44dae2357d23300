// The lines of `berth why`, with times in the reader's zone.
import type { JobDetail } from "../api/types";
import { moment } from "../base/format";
import { Card } from "../ui/layout";
import { Prose } from "../ui/Prose";
import { isLive } from "./state";

export function Why({ job }: { job: JobDetail }) {
  return (
    <Card title={job.state === "PENDING" ? "Why it waits" : isLive(job) ? "Status" : "How it ended"}>
      <div class="why">
        {job.why.map(({ text, time, depth }, index) => (
          <p key={index} class={depth > 1 ? "detail" : ""}><Prose text={text} />{time !== null && ` at ${moment(time)}.`}</p>
        ))}
      </div>
    </Card>
  );
}
