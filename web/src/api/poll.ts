// Keeps an answer fresh by asking again, for as long as the page can be seen.
import { useEffect, useState } from "preact/hooks";
import { Store, useStore } from "../base/store";
import { asRefusal, type Refusal } from "./client";

export interface Polled<Value> {
  /** The last answer. It outlasts a passing error, and stays until a new question has been answered. */
  value?: Value;
  error?: Refusal;
}

const pauseAfterErrorMs = 3000;
const changes = new Store(0);

/** Has everything on the page ask again now. */
export function refreshAll(): void {
  changes.set(changes.value + 1);
}

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) refreshAll();
});

/** Milliseconds between questions, which may depend on the last answer. */
type Pause<Value> = number | ((last: Value) => number);

/** `question` is whatever `ask` and `pause` depend on. */
export function usePoll<Value>(ask: () => Promise<Value>, question: unknown[] = [], pause: Pause<Value> = 2000): Polled<Value> {
  const [polled, setPolled] = useState<Polled<Value>>({});
  const change = useStore(changes);

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    async function poll() {
      const answer = await ask().then(
        (value) => ({ value, error: undefined }),
        (error: unknown) => ({ error: asRefusal(error) }),
      );
      if (!isWanted) return;
      setPolled((last) => (answer.error?.isPassing ? { ...last, ...answer } : answer));
      timer = window.setTimeout(() => {
        if (!document.hidden) void poll();
      }, answer.error ? pauseAfterErrorMs : typeof pause === "number" ? pause : pause(answer.value));
    }
    void poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [change, ...question]);

  return polled;
}
