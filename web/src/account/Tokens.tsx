// Tokens with which scripts call the API.
import { useState } from "preact/hooks";
import { get, post, remove } from "../api/client";
import { usePoll } from "../api/poll";
import { date } from "../base/format";
import { Action, useAction } from "../ui/Action";
import { Dialog } from "../ui/Dialog";
import { Card } from "../ui/layout";
import { Loaded } from "../ui/states";

function Secret({ secret, onClose }: { secret: string; onClose: () => void }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <Dialog title="Your new token" onClose={onClose}>
      <p class="muted">Copy it now, for it is not shown again. Whoever has it can act as you.</p>
      <input class="mono" aria-label="Token" readOnly value={secret} onFocus={(event) => event.currentTarget.select()} />
      <pre class="command">curl -H "Authorization: Bearer $TOKEN" {location.origin}/api/v1/jobs</pre>
      <footer>
        <Action act={() => navigator.clipboard.writeText(secret).then(() => setCopied(true))}>
          {isCopied ? "Copied" : "Copy"}
        </Action>
        <button class="primary" onClick={onClose}>Done</button>
      </footer>
    </Dialog>
  );
}

function NewToken() {
  const [name, setName] = useState("");
  const [days, setDays] = useState(90);
  const [secret, setSecret] = useState("");
  const { isBusy, run } = useAction(async () => {
    setSecret((await post("/tokens", { body: { name, days } })).secret);
    setName("");
  });
  function submit(event: Event) {
    event.preventDefault();
    run();
  }
  return (
    <>
      <form class="row" onSubmit={submit}>
        <input class="grow" required maxLength={100} aria-label="What the token is for" placeholder="What it is for"
          value={name} onInput={(event) => setName(event.currentTarget.value)} />
        <select aria-label="Lasts for" value={days} onChange={(event) => setDays(Number(event.currentTarget.value))}>
          {[7, 30, 90, 365].map((choice) => <option key={choice} value={choice}>{choice} days</option>)}
        </select>
        <button aria-busy={isBusy}>Make token</button>
      </form>
      {secret && <Secret secret={secret} onClose={() => setSecret("")} />}
    </>
  );
}

export function Tokens() {
  const polled = usePoll(() => get("/tokens"), [], 30_000);
  return (
    <Card title="API tokens" about={<>With one, a script can do what this page does. <a href="/openapi.yaml">The API</a></>}>
      <Loaded from={polled}>
        {(tokens) => tokens.length > 0 && (
          <ul class="list">
            {tokens.map(({ id, name, made, expires }) => (
              <li key={id} class="titled">
                <div class="grow"><b>{name}</b><p class="muted small">Made {date(made)} · expires {date(expires)}</p></div>
                <Action look="danger" act={() => remove("/tokens/{id}", { id })}
                  confirm={{ question: `Revoke ${name}?`, effect: "Scripts that use it will be refused.", yes: "Revoke" }}>
                  Revoke
                </Action>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <NewToken />
    </Card>
  );
}
