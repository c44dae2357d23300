// One of my desktops, from the queue to its end.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { AppType, Job } from "../api/types";
import { resources } from "../base/format";
import { isLive, Progress, StateBadge } from "../jobs/state";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/states";
import { Connect, Extend, Stop } from "./actions";

export function AppRow({ job, types }: { job: Job; types?: AppType[] }) {
  // Only a job's details say whether it is ready, or why it failed. Once it is ready there is no need to ask often.
  const detail = usePoll(() => get("/jobs/{id}", { id: job.id }), [job.state], (last) =>
    job.state === "RUNNING" && !last.is_ready ? 1000 : 30_000).value;
  const isReady = job.state === "RUNNING" && detail?.is_ready === true;
  return (
    <li class="session">
      <div class="titled">
        <span class="tile"><Icon name={job.app_kind ?? "desktop"} /></span>
        <div>
          <div class="row">
            <h3>{job.app}</h3>
            {job.state === "RUNNING" && !isReady ? <span class="badge dot accent">Starting</span> : <StateBadge job={job} />}
          </div>
          <p class="muted small">
            <a href={`#/jobs/${job.id}`}>Job {job.id}</a>{job.nodes && ` on ${job.nodes}`} · {resources(job)}
          </p>
        </div>
      </div>
      <Progress job={job} />
      {isLive(job) && (
        <div class="row">
          <Extend job={job} types={types} />
          <Stop job={job} />
          <Connect job={job} isReady={isReady} />
        </div>
      )}
      {detail?.problem && <Problem error={{ message: "It failed", hint: detail.problem }} />}
    </li>
  );
}
