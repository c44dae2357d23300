// A part of a whole, as a bar.
import type { ComponentChildren } from "preact";

interface Props {
  name: string;
  part: number;
  /** Whether it is bad to be nearly full. */
  warns?: boolean;
}

export function Bar({ name, part, warns = false }: Props) {
  const filled = Math.min(Math.max(part, 0), 1);
  const tone = !warns || part < 0.8 ? "" : part < 0.95 ? "warn" : "bad";
  return (
    <div class={`bar ${tone}`} role="meter" aria-label={name} aria-valuenow={Math.round(100 * filled)}>
      <i style={{ width: `${100 * filled}%` }} />
    </div>
  );
}

export function Meter({ figure, children, ...bar }: Props & { figure: string; children?: ComponentChildren }) {
  return (
    <div class="meter">
      <div><span>{bar.name}</span><b>{figure}</b></div>
      <Bar {...bar} />
      {children && <p class="muted small">{children}</p>}
    </div>
  );
}
