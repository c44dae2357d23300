// One job: why it waits or how it ended, its log, and what can be done with it.
import { get, post } from "../api/client";
import { usePoll } from "../api/poll";
import type { JobDetail } from "../api/types";
import { duration, moment, resources } from "../base/format";
import { Connect } from "../desktops/actions";
import { Action } from "../ui/Action";
import { Icon } from "../ui/Icon";
import { Card, Facts, Page } from "../ui/layout";
import { Loaded, Problem } from "../ui/states";
import { Efficiency } from "./Efficiency";
import { Log } from "./Log";
import { isLive, StateBadge } from "./state";
import { Why } from "./Why";

function Actions({ job }: { job: JobDetail }) {
  const ask = (action: "cancel" | "hold" | "release") => () => post("/jobs/{id}/{action}", { id: job.id, action });
  const confirm = { question: `Cancel job ${job.label}?`, effect: "It cannot be resumed.", yes: "Cancel job" };
  return (
    <>
      {job.state === "RUNNING" && <a class="button" href={`#/jobs/${job.id}/terminal`}><Icon name="terminal" />Terminal</a>}
      {job.state === "PENDING" && <Action act={ask(job.is_held ? "release" : "hold")}>{job.is_held ? "Release" : "Hold"}</Action>}
      <Action look="danger" act={ask("cancel")} confirm={confirm}>Cancel job</Action>
      {job.app !== null && <Connect job={job} isReady={job.is_ready} />}
    </>
  );
}

function Details({ job }: { job: JobDetail }) {
  return (
    <Card title="Details">
      <Facts of={{
        User: job.user,
        Account: job.account,
        Partition: job.partition,
        QOS: job.qos,
        Nodes: job.nodes || String(job.node_count),
        Resources: resources(job),
        "Time limit": job.time_limit === null ? "None" : duration(job.time_limit),
        Submitted: moment(job.submitted),
        [job.state === "PENDING" ? "Starts by" : "Started"]: job.start !== null && moment(job.start),
        [isLive(job) ? "Ends by" : "Ended"]: job.end !== null && moment(job.end),
        "Exit code": job.exit_code?.toString(),
        Folder: job.folder && <code>{job.folder}</code>,
      }} />
    </Card>
  );
}

export function JobPage({ id }: { id: string }) {
  const polled = usePoll(() => get("/jobs/{id}", { id }), [id], (last) => (isLive(last) ? 2000 : 10_000));
  const found = polled.value;
  return (
    <Page title={found?.name ?? `Job ${id}`} back={{ to: "#/jobs", name: "Jobs" }}
      about={found && <><StateBadge job={found} />Job {found.label}</>}
      tools={found?.is_mine && isLive(found) && <Actions job={found} />}>
      <Loaded from={polled}>
        {(job) => (
          <div class="columns">
            <div class="stack">
              {job.problem && <Problem error={{ message: "It failed", hint: job.problem }} />}
              {job.why.length > 0 && <Why job={job} />}
              {job.has_log && <Log job={job} />}
            </div>
            <div class="stack">
              {job.efficiency && <Efficiency {...job.efficiency} elapsed={job.elapsed} />}
              <Details job={job} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
