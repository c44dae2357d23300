// The software that `module load` offers.
import { useState } from "preact/hooks";
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { Answer } from "../api/types";
import { Search } from "../ui/inputs";
import { Card } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";

function Matches({ modules, search }: { modules: Answer<"/modules">; search: string }) {
  const found = modules.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  if (modules.length === 0) {
    return <Empty icon="module" title="No modules are listed"><p>An admin sets <code>PortalModules</code>.</p></Empty>;
  }
  if (found.length === 0) return <Empty icon="search" title="No modules match" />;
  return (
    <ul class="modules">
      {found.map(({ name, versions }) => <li key={name}><b>{name}</b><p class="muted small">{versions.join(" · ")}</p></li>)}
    </ul>
  );
}

export function Modules() {
  const polled = usePoll(() => get("/modules"), [], 300_000);
  const [search, setSearch] = useState("");
  return (
    <Card title="Software modules" about={<>In a script or a terminal: <code>module load NAME/VERSION</code></>}
      tools={<Search name="Search modules" value={search} onInput={setSearch} />}>
      <Loaded from={polled}>{(modules) => <Matches modules={modules} search={search} />}</Loaded>
    </Card>
  );
}
