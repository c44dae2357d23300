// My share of each account, against my use of it.
import type { Account } from "../api/types";
import { number, percent } from "../base/format";
import { Meter } from "../ui/Meter";
import { Empty } from "../ui/states";

export function Accounts({ accounts }: Pick<Account, "accounts">) {
  if (accounts.length === 0) {
    return <Empty icon="account" title="No account yet"><p>Your share and usage appear here once you have one.</p></Empty>;
  }
  return (
    <ul class="list">
      {accounts.map((account) => (
        <li key={account.name} class="stack">
          <div class="row">
            <h3>{account.name}</h3>
            {account.is_default && <span class="badge accent">Default</span>}
            <span class="muted small end">QOS: {account.qos.join(", ") || "none"}</span>
          </div>
          <div class="thirds">
            <Meter name="My share" part={account.share} figure={percent(account.share)}>of this account</Meter>
            <Meter name="Recent use" part={account.use} figure={percent(account.use)}>
              {number(account.hours)} of {number(account.account_hours)} billed hours
            </Meter>
            <Meter name="Fair share" part={account.fair_share} figure={account.fair_share.toFixed(2)}>higher goes sooner</Meter>
          </div>
        </li>
      ))}
    </ul>
  );
}
