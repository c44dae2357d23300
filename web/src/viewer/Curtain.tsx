// What covers a desktop or a terminal while it cannot be used, and says why.
import type { Polled } from "../api/poll";
import type { JobDetail } from "../api/types";
import { Connect } from "../desktops/actions";
import { isLive, Progress, StateBadge } from "../jobs/state";
import { Empty, Problem, Skeleton } from "../ui/states";
import type { LinkKind } from "./link";
import type { Connection } from "./useLink";

interface Props {
  polled: Polled<JobDetail>;
  kind: LinkKind | null;
  connection: Connection;
}

function Cause({ polled: { value: job, error }, kind, connection }: Props) {
  if (!job) return error ? <Problem error={error} /> : <Skeleton />;
  if (!job.is_mine) return <Empty icon="key" title="This job is not yours"><p>Only {job.user} can connect to it.</p></Empty>;
  if (job.problem) return <Problem error={{ message: "It failed", hint: job.problem }} />;
  if (job.state === "PENDING") return <Empty icon="clock" title="Waiting in the queue"><Progress job={job} /></Empty>;
  if (job.state !== "RUNNING") {
    return <Empty icon="clock" title={isLive(job) ? "It is not running" : "It has ended"}><StateBadge job={job} /></Empty>;
  }
  if (kind === null && job.app_kind === "web") {
    return <Empty icon="web" title="It opens in a window of its own"><Connect job={job} isReady={job.is_ready} /></Empty>;
  }
  if (kind === null) return <Empty icon="clock" title={`Starting on ${job.nodes}…`} />;
  if (connection.state === "connecting") return <Empty icon={kind} title="Connecting…" />;
  return (
    <Empty icon={kind} title={kind === "terminal" ? "The shell has ended" : "The connection was lost"}>
      <p>The job goes on.</p>
      <button class="primary" onClick={connection.reconnect}>{kind === "terminal" ? "New shell" : "Reconnect"}</button>
    </Empty>
  );
}

export function Curtain(props: Props) {
  return <div class="curtain"><div class="card" role="status"><Cause {...props} /></div></div>;
}
