// Holds a connection open. A screen's is made again if it drops. A terminal's is not, since that would be a new shell.
import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { refreshAll } from "../api/poll";
import { complain } from "../ui/notices";
import { type Link, type LinkKind, loadConnector } from "./link";

export interface Connection {
  state: "connecting" | "open" | "closed";
  /** Only while it is open. */
  link?: Link;
  reconnect: () => void;
}

const pausesMs = [1000, 2000, 4000, 8000];

/** `kind` is null while there is nothing to connect to. */
export function useLink(stage: RefObject<HTMLElement>, job: string, kind: LinkKind | null, onCopy: (text: string) => void) {
  const [status, setStatus] = useState<Omit<Connection, "reconnect">>({ state: "connecting" });
  const [attempt, setAttempt] = useState(0);
  const failures = useRef(0);
  const reconnect = () => setAttempt((last) => last + 1);

  useEffect(() => {
    const element = stage.current;
    if (kind === null || !element) return undefined;
    let isWanted = true;
    let link: Link | undefined;
    let timer: number | undefined;
    function onOpen() {
      failures.current = 0;
      setStatus({ state: "open", link });
      link?.focus();
    }
    function onClose() {
      const pause = kind === "terminal" ? undefined : pausesMs[failures.current++];
      setStatus({ state: pause === undefined ? "closed" : "connecting" });
      if (pause !== undefined) timer = window.setTimeout(reconnect, pause);
      // The job or the session may have ended.
      refreshAll();
    }
    loadConnector(kind)
      .then((connect) => {
        if (isWanted) link = connect(element, job, { onOpen, onClose, onCopy });
      })
      .catch((error: unknown) => {
        complain(error);
        setStatus({ state: "closed" });
      });
    return () => {
      isWanted = false;
      clearTimeout(timer);
      link?.close();
      setStatus({ state: "connecting" });
    };
  }, [job, kind, attempt]);

  return { ...status, reconnect } satisfies Connection;
}
