// Desktops: mine, and the types that I can launch.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import { hour, now } from "../base/format";
import { Card, Page } from "../ui/layout";
import { Loaded } from "../ui/states";
import { AppRow } from "./AppRow";
import { NoTypes, TypeCard } from "./TypeCard";

/** The live ones, and the latest if it failed, so that it does not just vanish. */
async function myApps() {
  const [live, past] = await Promise.all([
    get("/jobs", { query: { only: "apps" } }),
    get("/jobs", { query: { only: "apps", when: "past", days: 1, limit: 1 } }),
  ]);
  const failed = past.jobs.filter((job) =>
    job.state === "FAILED" && (job.end ?? 0) > now() - hour && live.jobs.every((other) => other.id !== job.id));
  return [...live.jobs, ...failed].sort((a, b) => Number(b.id) - Number(a.id));
}

export function DesktopsPage() {
  const types = usePoll(() => get("/apps"));
  const mine = usePoll(myApps);
  return (
    <Page title="Desktops" about="Each runs as a job on a compute node, and goes on when you close the browser.">
      <Card title="My sessions">
        <Loaded from={mine}>
          {(jobs) => jobs.length === 0
            ? <p class="muted">You have none. Launch one below, and it appears here.</p>
            : <ul class="list">{jobs.map((job) => <AppRow key={job.id} job={job} types={types.value} />)}</ul>}
        </Loaded>
      </Card>
      <Loaded from={types}>
        {(all) => all.length === 0
          ? <div class="card"><NoTypes /></div>
          : <div class="types">{all.map((type) => <TypeCard key={type.name} type={type} />)}</div>}
      </Loaded>
    </Page>
  );
}
