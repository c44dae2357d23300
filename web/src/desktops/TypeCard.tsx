// A type of desktop: what it gets, how long the wait is, and the way to launch one.
import { useState } from "preact/hooks";
import { post } from "../api/client";
import type { AppKind, AppType } from "../api/types";
import { capitalized, duration, hour, memory, number, wait } from "../base/format";
import { Action } from "../ui/Action";
import { Icon } from "../ui/Icon";
import { Facts } from "../ui/layout";
import { tell } from "../ui/notices";
import { Empty } from "../ui/states";

const kinds: Record<AppKind, string> = { desktop: "Desktop", vm: "Virtual machine", terminal: "Terminal", web: "Web app" };

export function NoTypes() {
  return (
    <Empty icon="desktop" title="This site offers no desktops">
      <p>An admin adds each with an <code>App=</code> line in <code>berth.conf</code>.</p>
    </Empty>
  );
}

function timeChoices(type: AppType): number[] {
  const usual = [1, 2, 4, 8, 12, 24, 48, 72].map((hours) => hours * hour).filter((time) => time < type.max_time);
  return [...new Set([...usual, type.time_limit, type.max_time])].sort((a, b) => a - b);
}

function Outlook({ type }: { type: AppType }) {
  if (type.problem !== null) return <p class="outlook bad">{capitalized(type.problem)}</p>;
  const when = type.start === null ? "when there is room" : wait(type.start);
  return (
    <p class="row">
      <span class={`badge dot ${when === "now" ? "good" : "warn"}`}>Starts {when}</span>
      <span class="muted small end">{type.available !== null && `${number(type.available)} free · `}{type.in_use} in use</span>
    </p>
  );
}

export function TypeCard({ type }: { type: AppType }) {
  const [time, setTime] = useState(type.time_limit);
  async function launch() {
    const { id, advice } = await post("/apps/{id}/launch", { id: type.name, body: { time_limit: time } });
    tell([`Launched ${type.name} as job ${id ?? ""}.`, ...advice].join("\n"));
    scrollTo(0, 0);
  }
  return (
    <section class="card type" aria-label={type.name}>
      <div class="titled">
        <span class="tile"><Icon name={type.kind} /></span>
        <div><h2>{type.name}</h2><p class="muted small">{kinds[type.kind]}{type.partition && ` in ${type.partition}`}</p></div>
      </div>
      <p class="muted about">{type.about}</p>
      <Facts of={{
        CPUs: number(type.cpus),
        Memory: memory(type.memory),
        GPUs: type.gpus === 0 ? "None" : [type.gpus, type.gpu_model].filter(Boolean).join(" × "),
      }} />
      <Outlook type={type} />
      <div class="row">
        <select aria-label="Time limit" value={time} onChange={(event) => setTime(Number(event.currentTarget.value))}>
          {timeChoices(type).map((choice) => <option key={choice} value={choice}>For {duration(choice)}</option>)}
        </select>
        <Action look="primary" act={launch} disabled={type.problem !== null}>Launch</Action>
      </div>
    </section>
  );
}
