// Account Info: what I may use, and how much of it I have.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import { Card, Page } from "../ui/layout";
import { Loaded } from "../ui/states";
import { Accounts } from "./Accounts";
import { Availability } from "./Availability";
import { Disks } from "./Disks";
import { Limits } from "./Limits";
import { Tokens } from "./Tokens";

export function AccountPage({ user }: { user: string }) {
  const account = usePoll(() => get("/account"));
  return (
    <Page title="Account Info" about={`What ${user} may use, and how much of it is in use.`}>
      <div class="columns even">
        <div class="stack">
          <Card title="Accounts" about="Using less than your share moves your jobs up the queue.">
            <Loaded from={account}>{({ accounts }) => <Accounts accounts={accounts} />}</Loaded>
          </Card>
          <Card title="Limits"><Loaded from={account}>{({ limits }) => <Limits limits={limits} />}</Loaded></Card>
        </div>
        <div class="stack">
          <Disks />
          <Availability />
          <Tokens />
        </div>
      </div>
    </Page>
  );
}
