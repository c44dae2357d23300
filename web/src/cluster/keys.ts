// Going through a picture's parts by keyboard.

/** The part that the key leads to, or undefined if it is no key for that. */
export function stepByKey(event: KeyboardEvent, from: number | undefined, size: number): number | undefined {
  const [before, after] = from === undefined ? [0, 0] : [from - 1, from + 1];
  const targets: Partial<Record<string, number>> = {
    ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after, Home: 0, End: size - 1,
  };
  const target = targets[event.key];
  if (target === undefined || size === 0) return undefined;
  event.preventDefault();
  return Math.min(Math.max(target, 0), size - 1);
}
