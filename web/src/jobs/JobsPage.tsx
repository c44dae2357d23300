// Jobs: live or past, mine or everyone's. The choices are in the address, so that going back keeps them.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import { number } from "../base/format";
import { useSettled } from "../base/hooks";
import { changeQuery } from "../base/route";
import { Icon } from "../ui/Icon";
import { Search, Segments } from "../ui/inputs";
import { Page } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { JobTable } from "./JobTable";

const pageSize = 50;
const periods = { 1: "Last day", 7: "Last week", 30: "Last 30 days", 366: "Last year" };

function Pager({ offset, total }: { offset: number; total: number }) {
  const turn = (by: number) => changeQuery({ offset: String(Math.max(0, offset + by)) });
  return (
    <div class="row">
      <span class="muted grow">{number(offset + 1)}–{number(Math.min(offset + pageSize, total))} of {number(total)}</span>
      <button aria-label="Previous page" disabled={offset === 0} onClick={() => turn(-pageSize)}><Icon name="back" /></button>
      <button aria-label="Next page" disabled={offset + pageSize >= total} onClick={() => turn(pageSize)}>
        <Icon name="next" />
      </button>
    </div>
  );
}

function NoJobs({ isNarrowed, isPast }: { isNarrowed: boolean; isPast: boolean }) {
  if (isNarrowed) {
    return (
      <Empty icon="search" title="No jobs match">
        <button onClick={() => changeQuery({ search: "", offset: "" })}>Show all</button>
      </Empty>
    );
  }
  return (
    <Empty icon="jobs" title={isPast ? "No jobs ended in this period" : "No jobs are running or waiting"}>
      <p><a href="#/jobs/new">Write a script</a> here, or submit one with <code>sbatch</code>.</p>
    </Empty>
  );
}

export function JobsPage({ query }: { query: URLSearchParams }) {
  const whose = query.get("whose") === "all" ? "all" : "mine";
  const when = query.get("when") === "past" ? "past" : "live";
  const days = Number(query.get("days")) || 7;
  const offset = Number(query.get("offset")) || 0;
  const typed = query.get("search") ?? "";
  const search = useSettled(typed, 150);
  const polled = usePoll(
    () => get("/jobs", { query: { whose, when, days, search, offset, limit: pageSize } }),
    [whose, when, days, search, offset],
    when === "past" ? 5000 : 2000,
  );
  const choose = (changes: Record<string, string>) => changeQuery({ ...changes, offset: "" });

  return (
    <Page title="Jobs" about="What runs, waits and has ended."
      tools={<a class="button primary" href="#/jobs/new"><Icon name="plus" />New job</a>}>
      <div class="card">
        <div class="row">
          <Segments name="When" options={{ live: "Live", past: "Past" }} value={when} onChange={(to) => choose({ when: to })} />
          <Segments name="Whose" options={{ mine: "Mine", all: "Everyone's" }} value={whose}
            onChange={(to) => choose({ whose: to })} />
          {when === "past" && (
            <select aria-label="Period" value={days} onChange={(event) => choose({ days: event.currentTarget.value })}>
              {Object.entries(periods).map(([value, name]) => <option key={value} value={value}>{name}</option>)}
            </select>
          )}
          <Search name="Search jobs" value={typed} onInput={(to) => choose({ search: to })} />
        </div>
        <Loaded from={polled}>
          {({ jobs, total }) => jobs.length === 0
            ? <NoJobs isNarrowed={search !== "" || offset > 0} isPast={when === "past"} />
            : <><JobTable jobs={jobs} showsUser={whose === "all"} /><Pager offset={offset} total={total} /></>}
        </Loaded>
      </div>
    </Page>
  );
}
