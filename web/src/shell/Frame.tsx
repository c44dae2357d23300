// The bar that leads from page to page.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { remove } from "../api/client";
import { session } from "../api/session";
import { Action } from "../ui/Action";
import { Icon, Logo } from "../ui/Icon";
import { switchTheme } from "./theme";

const sections = [
  { path: "account", name: "Account Info", icon: "account" },
  { path: "desktops", name: "Desktops", icon: "desktop" },
  { path: "jobs", name: "Jobs", icon: "jobs" },
  { path: "cluster", name: "Cluster", icon: "cluster" },
] as const;

async function signOut() {
  session.isLeaving = true;
  try {
    await remove("/session");
    session.end("left");
  } finally {
    session.isLeaving = false;
  }
}

interface Props {
  path: string[];
  user: string;
  cluster: string;
  children: ComponentChildren;
}

export function Frame({ path, user, cluster, children }: Props) {
  const main = useRef<HTMLElement>(null);
  // What a browser does for a new document, and does not for a new hash.
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path.join("/")]);

  return (
    <>
      <header class="top">
        <a class="brand" href="#/account"><Logo />Berth<span>{cluster}</span></a>
        <nav aria-label="Pages">
          {sections.map((section) => (
            <a key={section.path} href={`#/${section.path}`} aria-current={section.path === (path[0] ?? "account") && "page"}>
              <Icon name={section.icon} />{section.name}
            </a>
          ))}
        </nav>
        <span class="user">{user}</span>
        <button class="plain" aria-label="Switch theme" title="Switch theme" onClick={switchTheme}><Icon name="theme" /></button>
        <Action look="plain" label="Sign out" act={signOut}><Icon name="leave" /></Action>
      </header>
      <main ref={main} tabIndex={-1}>{children}</main>
    </>
  );
}
