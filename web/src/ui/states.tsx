// What stands in for content: while it loads, when there is none, and when it was refused.
import type { ComponentChildren } from "preact";
import type { Refusal } from "../api/client";
import type { Polled } from "../api/poll";
import { capitalized } from "../base/format";
import { Icon, type IconName } from "./Icon";
import { Prose } from "./Prose";

export function Skeleton() {
  return <div class="skeleton" role="status" aria-label="Loading"><i /><i /><i /></div>;
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="tile"><Icon name={icon} /></span>
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Problem({ error }: { error: Pick<Refusal, "message" | "hint"> }) {
  return (
    <div class="note bad" role="alert">
      <Icon name="alert" />
      <div>
        <strong><Prose text={capitalized(error.message)} /></strong>
        {error.hint && <p><Prose text={error.hint} /></p>}
      </div>
    </div>
  );
}

function Stale({ error }: { error: Refusal }) {
  return (
    <div class="note warn stale" role="status">
      <Icon name="clock" />
      {capitalized(error.message)}. Showing what was last known, and trying again.
    </div>
  );
}

export function Loaded<Value>({ from, children }: { from: Polled<Value>; children: (value: Value) => ComponentChildren }) {
  if (from.value === undefined) return from.error ? <Problem error={from.error} /> : <Skeleton />;
  return <>{children(from.value)}{from.error && <Stale error={from.error} />}</>;
}
