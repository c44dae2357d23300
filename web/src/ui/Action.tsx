// Buttons that ask something of the cluster: once at a time, with word of a refusal.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { refreshAll } from "../api/poll";
import { Dialog } from "./Dialog";
import { complain } from "./notices";

export function useAction(act: () => Promise<unknown>): { isBusy: boolean; run: () => void } {
  const [isBusy, setBusy] = useState(false);
  function run() {
    if (isBusy) return;
    setBusy(true);
    act().then(refreshAll, complain).finally(() => setBusy(false));
  }
  return { isBusy, run };
}

interface Props {
  act: () => Promise<unknown>;
  look?: "primary" | "danger" | "plain";
  label?: string;
  disabled?: boolean;
  /** For what cannot be undone. */
  confirm?: { question: string; effect: string; yes: string };
  children: ComponentChildren;
}

export function Action({ act, look, label, disabled, confirm, children }: Props) {
  const { isBusy, run } = useAction(act);
  const [isAsking, setAsking] = useState(false);
  function agree() {
    setAsking(false);
    run();
  }
  return (
    <>
      <button type="button" class={look} aria-label={label} title={label} aria-busy={isBusy} disabled={disabled}
        onClick={confirm ? () => setAsking(true) : run}>
        {children}
      </button>
      {confirm && isAsking && (
        <Dialog title={confirm.question} onClose={() => setAsking(false)}>
          <p class="muted">{confirm.effect}</p>
          <footer>
            <button onClick={() => setAsking(false)}>Keep it</button>
            <button class="danger solid" onClick={agree}>{confirm.yes}</button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
