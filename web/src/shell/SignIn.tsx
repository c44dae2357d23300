// The ways in that the site offers.
import { useEffect, useState } from "preact/hooks";
import { asRefusal, post, type Refusal } from "../api/client";
import type { Polled } from "../api/poll";
import { session } from "../api/session";
import type { Body, SignInWays } from "../api/types";
import { useTitle } from "../base/hooks";
import { Logo } from "../ui/Icon";
import { Loaded, Problem } from "../ui/states";

const causes = {
  new: "Desktops, notebooks and jobs, in your browser.",
  expired: "Your session has ended. Your jobs go on.",
  left: "You have signed out. Your jobs go on.",
};

function PasswordForm({ isBusy, signIn }: { isBusy: boolean; signIn: (body: Body<"/session">) => void }) {
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  function submit(event: Event) {
    event.preventDefault();
    signIn({ user, password });
  }
  return (
    <form class="stack" onSubmit={submit}>
      <label class="field">User name
        <input required autofocus autocomplete="username" autocapitalize="none" value={user}
          onInput={(event) => setUser(event.currentTarget.value)} />
      </label>
      <label class="field">Password
        <input required type="password" autocomplete="current-password" value={password}
          onInput={(event) => setPassword(event.currentTarget.value)} />
      </label>
      <button class="primary" disabled={isBusy}>Sign in</button>
    </form>
  );
}

interface Props {
  ways: Polled<SignInWays>;
  cause: keyof typeof causes;
  linkError?: Refusal;
}

export function SignIn({ ways, cause, linkError }: Props) {
  const [error, setError] = useState(linkError);
  const [isBusy, setBusy] = useState(false);
  useTitle("Sign in");

  function signIn(body: Body<"/session">) {
    setBusy(true);
    post("/session", { body })
      .then((given) => session.begin(given), (refusal: unknown) => setError(asRefusal(refusal)))
      .finally(() => setBusy(false));
  }

  // Someone who has just signed out is not put straight back in.
  useEffect(() => {
    if (ways.value?.proxy && cause !== "left") signIn({});
  }, [ways.value?.proxy]);

  return (
    <main class="sign-in">
      <div class="card">
        <Logo />
        <div>
          <h1>Sign in to {ways.value?.cluster ?? "the cluster"}</h1>
          <p class="muted">{causes[cause]}</p>
        </div>
        {error && <Problem error={error} />}
        <Loaded from={ways}>
          {({ password, proxy }) => {
            if (proxy) return <button class="primary" disabled={isBusy} onClick={() => signIn({})}>Use single sign-on</button>;
            return (
              <>
                {password && <PasswordForm isBusy={isBusy} signIn={signIn} />}
                <p class="muted">{password ? "Or run" : "Run"} this on the cluster, and open the link that it prints:</p>
                <pre class="command">berth portal</pre>
              </>
            );
          }}
        </Loaded>
      </div>
    </main>
  );
}
