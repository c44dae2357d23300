// A job's state, and how far it has got.
import type { Job } from "../api/types";
import { capitalized, duration, moment, ratio, wait } from "../base/format";
import { Bar } from "../ui/Meter";

const states: Record<Job["state"], [name: string, tone: string]> = {
  PENDING: ["Pending", "warn"],
  RUNNING: ["Running", "good"],
  SUSPENDED: ["Suspended", "warn"],
  COMPLETING: ["Completing", "accent"],
  COMPLETED: ["Completed", "accent"],
  CANCELLED: ["Cancelled", ""],
  FAILED: ["Failed", "bad"],
  TIMEOUT: ["Timed out", "bad"],
  NODE_FAIL: ["Node failed", "bad"],
  DEADLINE: ["Missed deadline", "bad"],
  REQUEUED: ["Requeued", ""],
  OUT_OF_MEMORY: ["Out of memory", "bad"],
  PREEMPTED: ["Preempted", ""],
};

export const isLive = (job: Job) => ["PENDING", "RUNNING", "SUSPENDED", "COMPLETING"].includes(job.state);

export function StateBadge({ job }: { job: Job }) {
  const [name, tone] = job.state === "PENDING" && job.is_held ? ["Held", ""] : states[job.state];
  return <span class={`badge dot ${tone}`}>{name}</span>;
}

export function Progress({ job }: { job: Job }) {
  if (job.state === "PENDING") {
    return (
      <div class="progress">
        {job.start !== null && <p>Starts {wait(job.start)}</p>}
        <p class="muted small">{capitalized(job.reason)}</p>
      </div>
    );
  }
  if (!isLive(job)) {
    return (
      <div class="progress">
        <p>{job.start === null ? "Never started" : `Ran for ${duration(job.elapsed)}`}</p>
        {job.end !== null && <p class="muted small">Ended {moment(job.end)}</p>}
      </div>
    );
  }
  return (
    <div class="progress">
      <p>{duration(job.elapsed)} <span class="muted">{job.time_limit !== null && `of ${duration(job.time_limit)}`}</span></p>
      {job.time_limit !== null && <Bar warns name="Time used" part={ratio(job.elapsed, job.time_limit)} />}
    </div>
  );
}
