// What can be done with an app of mine.
import { post } from "../api/client";
import type { AppType, Job } from "../api/types";
import { duration, hour } from "../base/format";
import { go } from "../base/route";
import { Action } from "../ui/Action";
import { tell } from "../ui/notices";

/** The ticket goes in a form, so that it is in no address or history. */
async function openWebApp(id: string) {
  const { url, ticket } = await post("/jobs/{id}/open", { id });
  const form = Object.assign(document.createElement("form"), { method: "post", action: url, target: "_blank", rel: "noopener" });
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "ticket", value: ticket }));
  document.body.append(form);
  form.submit();
  form.remove();
}

export function Connect({ job, isReady }: { job: Job; isReady: boolean }) {
  if (job.app_kind === "web") return <Action look="primary" disabled={!isReady} act={() => openWebApp(job.id)}>Open</Action>;
  return <button class="primary" disabled={!isReady} onClick={() => go(`#/desktops/${job.id}`)}>Connect</button>;
}

/** By an hour, or by what its type has left to give. */
export function Extend({ job, types }: { job: Job; types?: AppType[] }) {
  const type = types?.find(({ name }) => name === job.app);
  const by = type && job.time_limit !== null ? Math.min(hour, type.max_time - job.time_limit) : 0;
  if (job.state !== "RUNNING" || by <= 0) return null;
  async function extend() {
    await post("/jobs/{id}/extend", { id: job.id, body: { by } });
    tell(`Job ${job.id} has ${duration(by)} more.`);
  }
  return <Action act={extend}>Extend {duration(by)}</Action>;
}

export function Stop({ job, onStopped }: { job: Job; onStopped?: () => void }) {
  const confirm = { question: `Stop ${job.app ?? job.name}?`, effect: "Whatever you have not saved in it is lost.", yes: "Stop" };
  return (
    <Action look="danger" confirm={job.state === "PENDING" ? undefined : confirm} disabled={job.state === "COMPLETING"}
      act={() => post("/jobs/{id}/{action}", { id: job.id, action: "cancel" }).then(onStopped)}>
      Stop
    </Action>
  );
}
