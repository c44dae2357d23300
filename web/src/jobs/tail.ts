// The end of a growing log, put together from its parts and kept to a size that a page can draw.
import type { LogPart } from "../api/types";

const mostCharacters = 300_000;
const mostBytesBehind = 256 * 1024;

/** Where to read from next. Undefined asks for the end, which is quicker than catching up with a flood. */
export function nextOffset(tail?: LogPart): number | undefined {
  return tail?.exists && tail.size - tail.next <= mostBytesBehind ? tail.next : undefined;
}

/** The result's `offset` says only whether the file's start is missing. */
export function joined(tail: LogPart | undefined, part: LogPart): LogPart {
  if (tail?.next !== part.offset) return part;
  const text = tail.text + part.text;
  const excess = Math.max(0, text.length - mostCharacters);
  return { ...part, text: text.slice(excess), offset: tail.offset + excess };
}

/** Without colours, and with only the last state of a line that a progress bar has drawn over. */
export function readable(text: string): string {
  const lastState = (line: string) => line.split("\r").findLast(Boolean) ?? "";
  return text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, "").split("\n").map(lastState).join("\n");
}
