// Brief word of how an action went.
import { asRefusal, type Refusal } from "../api/client";
import { Store, useStore } from "../base/store";
import { Icon } from "./Icon";
import { Problem } from "./states";

const notice = new Store<string | Refusal | null>(null);
let timer: number | undefined;

function show(news: string | Refusal | null, forMs: number): void {
  notice.set(news);
  clearTimeout(timer);
  timer = window.setTimeout(() => notice.set(null), forMs);
}

export const tell = (news: string) => show(news, 5000);

export function complain(error: unknown): void {
  show(asRefusal(error), 20_000);
}

export function Notices() {
  const news = useStore(notice);
  if (news === null) return null;
  return (
    <div class="notice">
      {typeof news === "string"
        ? <div class="note good" role="status"><Icon name="check" /><p>{news}</p></div>
        : <Problem error={news} />}
      <button class="plain" aria-label="Dismiss" onClick={() => notice.set(null)}><Icon name="close" /></button>
    </div>
  );
}
