// The whole page: the way in, and then whatever the address names.
import { useLayoutEffect, useState } from "preact/hooks";
import { AccountPage } from "../account/AccountPage";
import { asRefusal, get, post, type Refusal } from "../api/client";
import { usePoll } from "../api/poll";
import { session } from "../api/session";
import { replace, route, type Route } from "../base/route";
import { useStore } from "../base/store";
import { ClusterPage } from "../cluster/ClusterPage";
import { DesktopsPage } from "../desktops/DesktopsPage";
import { EditorPage } from "../jobs/EditorPage";
import { JobPage } from "../jobs/JobPage";
import { JobsPage } from "../jobs/JobsPage";
import { Page } from "../ui/layout";
import { complain, Notices } from "../ui/notices";
import { Empty } from "../ui/states";
import { Viewer } from "../viewer/Viewer";
import { Frame } from "./Frame";
import { SignIn } from "./SignIn";

function pageAt({ path: [section = "account", id], query }: Route, user: string) {
  if (section === "account") return <AccountPage user={user} />;
  if (section === "desktops") return <DesktopsPage />;
  if (section === "cluster") return <ClusterPage query={query} />;
  if (section === "jobs" && id === undefined) return <JobsPage query={query} />;
  if (section === "jobs" && id !== undefined) return id === "new" ? <EditorPage user={user} /> : <JobPage key={id} id={id} />;
  return (
    <Page title="Not found">
      <Empty icon="search" title="There is no such page"><a href="#/account">Go to Account Info</a></Empty>
    </Page>
  );
}

function SignedIn({ place, user, cluster }: { place: Route; user: string; cluster: string }) {
  const [section, id, part] = place.path;
  if (id !== undefined && (section === "desktops" || part === "terminal")) {
    return <Viewer key={place.path.join("/")} id={id} isShell={part === "terminal"} />;
  }
  return <Frame path={place.path} user={user} cluster={cluster}>{pageAt(place, user)}</Frame>;
}

export function Portal() {
  const place = useStore(route);
  const standing = useStore(session.standing);
  const ways = usePoll(() => get("/sign-in"), [], 600_000);
  const [link, setLink] = useState<"in use" | Refusal>();

  useLayoutEffect(() => {
    if (place.ticket === null) return;
    setLink("in use");
    replace("#/account");
    post("/session", { body: { ticket: place.ticket } })
      .then((given) => {
        session.begin(given);
        setLink(undefined);
      })
      .catch((error: unknown) => {
        const isSignedIn = session.standing.value.user !== null;
        if (isSignedIn) complain(error);
        setLink(isSignedIn ? undefined : asRefusal(error));
      });
  }, [place.ticket]);

  // A spent link's refusal is forgotten once the user is in by another way.
  useLayoutEffect(() => setLink((last) => (last === "in use" ? last : undefined)), [standing.user]);

  if (place.ticket !== null || link === "in use") return null;
  return (
    <>
      {standing.user === null
        ? <SignIn ways={ways} cause={standing.cause} linkError={link} />
        : <SignedIn key={standing.user} place={place} user={standing.user} cluster={ways.value?.cluster ?? ""} />}
      <Notices />
    </>
  );
}
