// The frames that pages are made of.
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { useTitle } from "../base/hooks";
import { Icon } from "./Icon";

interface Frame {
  title: string;
  about?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, about, tools, back, children }: Frame & { back?: { to: string; name: string } }) {
  useTitle(title);
  return (
    <div class="page">
      <header>
        <div>
          {back && <a class="back" href={back.to}><Icon name="back" />{back.name}</a>}
          <h1>{title}</h1>
          {about && <p class="row muted">{about}</p>}
        </div>
        <div class="row">{tools}</div>
      </header>
      {children}
    </div>
  );
}

export function Card({ title, about, tools, children }: Frame) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p class="muted small">{about}</p>}
        </div>
        {tools && <div class="row">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

/** Leaves out those with no value. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  const known = Object.entries(of).filter(([, value]) => Boolean(value));
  return <dl class="facts">{known.map(([name, value]) => <div key={name}><dt>{name}</dt><dd>{value}</dd></div>)}</dl>;
}
