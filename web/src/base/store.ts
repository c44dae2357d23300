// A value that lives outside any component, and that components may follow.
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<Value> {
  private readonly followers = new Set<(value: Value) => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    this.current = value;
    for (const follower of this.followers) follower(value);
  }

  /** Returns the way to stop following. */
  follow(follower: (value: Value) => void): () => void {
    this.followers.add(follower);
    follower(this.current);
    return () => this.followers.delete(follower);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [value, setValue] = useState(store.value);
  useLayoutEffect(() => store.follow(setValue), [store]);
  return value;
}
