// A job's output as it grows. It keeps to the end unless the reader scrolls away.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { JobDetail, LogPart } from "../api/types";
import { bytes } from "../base/format";
import { Segments } from "../ui/inputs";
import { Card } from "../ui/layout";
import { Loaded } from "../ui/states";
import { isLive } from "./state";
import { joined, nextOffset, readable } from "./tail";

const streams = { output: "Output", error: "Errors" };

function Text({ tail }: { tail: LogPart }) {
  const box = useRef<HTMLPreElement>(null);
  const [follows, setFollows] = useState(true);
  const text = useMemo(() => readable(tail.text), [tail.text]);
  useLayoutEffect(() => {
    if (follows) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, follows]);
  return (
    <>
      <div class="log">
        <pre ref={box} role="log" aria-live="off" tabIndex={0}
          onScroll={({ currentTarget: pre }) => setFollows(pre.scrollHeight - pre.scrollTop - pre.clientHeight < 24)}>
          {text || <span>{tail.exists ? "Nothing has been written." : "The file does not exist."}</span>}
        </pre>
        {!follows && <button onClick={() => setFollows(true)}>Go to the end</button>}
      </div>
      <p class="muted small"><code>{tail.path}</code> · {tail.offset > 0 && "the end of "}{bytes(tail.size)}</p>
    </>
  );
}

function Stream({ job, stream }: { job: JobDetail; stream: keyof typeof streams }) {
  const tail = useRef<LogPart>();
  async function readOn() {
    const before = tail.current;
    tail.current = joined(before, await get("/jobs/{id}/log", { id: job.id, query: { stream, offset: nextOffset(before) } }));
    return tail.current;
  }
  const polled = usePoll(readOn, [isLive(job)], (last) => (isLive(job) || last.next < last.size ? 1000 : 10_000));
  return <Loaded from={polled}>{(read) => <Text tail={read} />}</Loaded>;
}

export function Log({ job }: { job: JobDetail }) {
  const [stream, setStream] = useState<keyof typeof streams>("output");
  return (
    <Card title="Log" tools={job.has_error_log && <Segments name="File" options={streams} value={stream} onChange={setStream} />}>
      <Stream key={stream} job={job} stream={stream} />
    </Card>
  );
}
