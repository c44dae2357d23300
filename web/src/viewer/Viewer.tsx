// A desktop, a virtual machine or a terminal, filling the window below a bar of tools.
import { useRef, useState } from "preact/hooks";
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { JobDetail } from "../api/types";
import { duration, minute } from "../base/format";
import { useTitle } from "../base/hooks";
import { go } from "../base/route";
import { Extend, Stop } from "../desktops/actions";
import { isLive } from "../jobs/state";
import { Icon } from "../ui/Icon";
import { complain } from "../ui/notices";
import { Clipboard } from "./Clipboard";
import { Curtain } from "./Curtain";
import type { LinkKind } from "./link";
import { useLink } from "./useLink";

/** What there is to connect to now. Any running job has a shell. */
function linkKind(job: JobDetail | undefined, isShell: boolean): LinkKind | null {
  if (!job?.is_mine || job.state !== "RUNNING") return null;
  if (isShell || job.app === null) return "terminal";
  // A type that the site has since removed has no kind, and most types are desktops.
  const kind = job.app_kind ?? "desktop";
  return job.is_ready && kind !== "web" ? kind : null;
}

function TimeLeft({ job }: { job: JobDetail }) {
  if (job.state !== "RUNNING" || job.time_limit === null) return null;
  const left = job.time_limit - job.elapsed;
  return <span class={`badge ${left < 10 * minute ? "bad" : ""}`}>{duration(left)} left</span>;
}

function switchFullScreen() {
  (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()).catch(complain);
}

export function Viewer({ id, isShell }: { id: string; isShell: boolean }) {
  const polled = usePoll(() => get("/jobs/{id}", { id }), [id]);
  const types = usePoll(() => get("/apps"), [], 300_000).value;
  const job = polled.value;
  const title = job?.app ?? job?.name ?? `Job ${id}`;
  useTitle(title);

  // One slow answer about readiness must not close a connection that works.
  const held = useRef<LinkKind | null>(null);
  held.current = linkKind(job, isShell) ?? (job?.state === "RUNNING" ? held.current : null);
  const kind = held.current;

  const stage = useRef<HTMLDivElement>(null);
  const back = useRef<HTMLAnchorElement>(null);
  const [copied, setCopied] = useState("");
  const [showsClipboard, setShowsClipboard] = useState(false);
  const connection = useLink(stage, id, kind, (text) => {
    setCopied(text);
    // If the browser refuses, the text is still in the dialog.
    navigator.clipboard.writeText(text).catch(() => undefined);
  });
  const { link } = connection;

  function closeClipboard() {
    setShowsClipboard(false);
    requestAnimationFrame(() => link?.focus());
  }
  // The far side takes Tab, so the keyboard needs another way out.
  function leaveByKey(event: KeyboardEvent) {
    if (event.key !== "Home" || !event.ctrlKey || !event.altKey) return;
    event.stopPropagation();
    back.current?.focus();
  }

  return (
    <main class="viewer">
      <header>
        <a ref={back} class="button plain" aria-label="Back" href={isShell ? `#/jobs/${id}` : "#/desktops"}>
          <Icon name="back" />
        </a>
        <h1>{title}</h1>
        <span class="muted wide">Job {id}{job?.nodes && ` on ${job.nodes}`}</span>
        {job && <TimeLeft job={job} />}
        <div class="row end">
          <span class="muted small wide">Ctrl+Alt+Home frees the keyboard</span>
          {kind === "vm" && <button disabled={!link} onClick={() => link?.pressCtrlAltDel?.()}>Ctrl-Alt-Del</button>}
          <button aria-label="Clipboard" title="Clipboard" disabled={!link} onClick={() => setShowsClipboard(true)}>
            <Icon name="clipboard" />
          </button>
          {document.fullscreenEnabled && (
            <button aria-label="Full screen" title="Full screen" onClick={switchFullScreen}><Icon name="expand" /></button>
          )}
          {job?.is_mine && job.app !== null && isLive(job) && (
            <><Extend job={job} types={types} /><Stop job={job} onStopped={() => go("#/desktops")} /></>
          )}
        </div>
      </header>
      <div class="stage">
        <div ref={stage} class={kind === "terminal" ? "shell" : "screen"} onKeyDownCapture={leaveByKey} />
        {!link && <Curtain polled={polled} kind={kind} connection={connection} />}
      </div>
      {link && kind && showsClipboard && (
        <Clipboard link={link} kind={kind} text={copied} onInput={setCopied} onClose={closeClipboard} />
      )}
    </main>
  );
}
