// The page's place, which is kept after the # of its address: #/jobs/12?whose=all.
import { Store } from "./store";

export interface Route {
  path: string[];
  query: URLSearchParams;
  /** Of a one-time link. */
  ticket: string | null;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function read(): Route {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const ticket = new URLSearchParams(path).get("sign-in");
  const parts = ticket === null ? path.split("/").filter(Boolean) : [];
  return { path: parts.map(decoded), query: new URLSearchParams(query), ticket };
}

export const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

/** An array's waiting tasks have an id such as 12_[5-9]. */
export const jobHash = (id: string) => `#/jobs/${encodeURIComponent(id)}`;

export function go(hash: string): void {
  location.hash = hash;
}

/** Leaves no step in the browser's history. */
export function replace(hash: string): void {
  history.replaceState(null, "", hash);
  route.set(read());
}

/** An empty value removes its name. */
export function changeQuery(changes: Record<string, string>): void {
  const merged = Object.entries({ ...Object.fromEntries(route.value.query), ...changes });
  const query = new URLSearchParams(merged.filter(([, value]) => value !== "")).toString();
  replace(`#/${route.value.path.join("/")}${query && `?${query}`}`);
}
