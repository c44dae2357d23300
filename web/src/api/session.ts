// Who is signed in. All of a browser's tabs share one cookie, so they share this too.
import { Store } from "../base/store";

type Standing = { user: string } | { user: null; cause: "new" | "expired" | "left" };

const [userKey, csrfKey] = ["berth.user", "berth.csrf"];

function stored(cause: "new" | "left"): Standing {
  const user = localStorage.getItem(userKey);
  return user !== null && localStorage.getItem(csrfKey) !== null ? { user } : { user: null, cause };
}

export const session = {
  standing: new Store(stored("new")),

  /** While it is set, a refusal means that signing out has worked, and not that the session has run out. */
  isLeaving: false,

  csrf: () => localStorage.getItem(csrfKey) ?? "",

  begin({ user, csrf }: { user: string; csrf: string }): void {
    localStorage.setItem(userKey, user);
    localStorage.setItem(csrfKey, csrf);
    session.standing.set({ user });
  },

  end(cause: "expired" | "left"): void {
    localStorage.removeItem(userKey);
    localStorage.removeItem(csrfKey);
    session.standing.set({ user: null, cause });
  },
};

addEventListener("storage", (event) => {
  if (event.key === csrfKey) session.standing.set(stored("left"));
});
