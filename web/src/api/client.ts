// Requests and sockets to the portal's API, typed by its paths.
import { session } from "./session";
import type { Answer, Body, ErrorBody, Method, Path, Query } from "./types";

const root = "/api/v1";
const patienceMs = 30_000;

export class Refusal extends Error {
  /** `status` is 0 if no answer came. */
  constructor(readonly status: number, message: string, readonly hint = "") {
    super(message);
  }

  /** Whether asking again may succeed. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function asRefusal(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(0, error instanceof Error ? error.message : String(error));
}

interface Parts {
  id?: string;
  action?: "cancel" | "hold" | "release";
}

function address(path: Path, parts: Parts, query: object = {}): string {
  const filled = path.replace(/\{(\w+)\}/g, (_, name: keyof Parts) => encodeURIComponent(parts[name] ?? ""));
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return root + filled + (search && `?${search}`);
}

async function request<Value>(method: Method, url: string, body?: unknown): Promise<Value> {
  const csrf = session.csrf();
  const response = await fetch(url, {
    method: method.toUpperCase(),
    headers: { ...(csrf && { "X-Berth-Csrf": csrf }), ...(body !== undefined && { "Content-Type": "application/json" }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => {
    throw new Refusal(0, "The portal does not answer", "Check your connection.");
  });
  if (response.ok) return (await response.json()) as Value;

  // A proxy in between may answer with something that is not JSON.
  const error = (await response.json().catch(() => ({}))) as Partial<ErrorBody>;
  // A late answer must not end a session that began after it was asked for.
  if (response.status === 401 && csrf && csrf === session.csrf()) session.end(session.isLeaving ? "left" : "expired");
  throw new Refusal(response.status, error.message ?? `The portal answered with status ${response.status}`, error.hint);
}

export function get<P extends Path>(path: P, options: Parts & { query?: Query<P> } = {}): Promise<Answer<P>> {
  return request("get", address(path, options, options.query ?? {}));
}

export function post<P extends Path>(path: P, options: Parts & { body?: Body<P> }): Promise<Answer<P, "post">> {
  return request("post", address(path, options), options.body ?? {});
}

export function remove<P extends Path>(path: P, parts: Parts = {}): Promise<Answer<P, "delete">> {
  return request("delete", address(path, parts));
}

export function openSocket(path: "/jobs/{id}/screen" | "/jobs/{id}/terminal", id: string): WebSocket {
  const url = location.origin.replace(/^http/, "ws") + address(path, { id });
  const socket = new WebSocket(url, ["binary", `csrf.${session.csrf()}`]);
  socket.binaryType = "arraybuffer";
  return socket;
}
