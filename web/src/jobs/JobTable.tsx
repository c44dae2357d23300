// A page of jobs, a row each.
import type { Job } from "../api/types";
import { count, resources } from "../base/format";
import { jobHash } from "../base/route";
import { Progress, StateBadge } from "./state";

export function JobTable({ jobs, showsUser }: { jobs: Job[]; showsUser: boolean }) {
  return (
    <table class="jobs">
      <thead>
        <tr><th>Job</th><th>State</th><th class="wide">Where</th><th class="wide">Resources</th><th>Time</th></tr>
      </thead>
      <tbody>
        {jobs.map((job) => (
          <tr key={`${job.label} ${job.submitted} ${job.state}`}>
            <td>
              <a href={jobHash(job.id)}>{job.name}</a>
              <p class="muted small">
                {job.label}{showsUser && <> · <span class={job.is_mine ? "mine" : ""}>{job.user}</span></>}
              </p>
            </td>
            <td><StateBadge job={job} /></td>
            <td class="wide">{job.partition}<p class="muted small">{job.nodes}</p></td>
            <td class="wide">{resources(job)}<p class="muted small">{count(job.node_count, "node")}</p></td>
            <td><Progress job={job} /></td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
