// My use of each file system, against its quota.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import type { Disk } from "../api/types";
import { bytes, count, number, ratio } from "../base/format";
import { Card } from "../ui/layout";
import { Meter } from "../ui/Meter";
import { Empty, Loaded, Problem } from "../ui/states";

function DiskRow({ disk }: { disk: Disk }) {
  if (disk.problem !== null) {
    return <Problem error={{ message: `No figures for ${disk.path}`, hint: disk.problem }} />;
  }
  const space = bytes(disk.used_bytes) + (disk.limit_bytes === null ? "" : ` of ${bytes(disk.limit_bytes)}`);
  const files = disk.limit_files === null
    ? count(disk.used_files, "file")
    : `${number(disk.used_files)} of ${count(disk.limit_files, "file")}`;
  const lacksFiles = ratio(disk.used_files, disk.limit_files ?? 0) >= 0.8;
  return (
    <Meter warns name={disk.path} part={ratio(disk.used_bytes, disk.limit_bytes ?? 0)} figure={space}>
      {disk.is_quota ? "Your quota · " : "No quota: the whole file system · "}
      <span class={lacksFiles ? "badge bad" : ""}>{files}</span>
    </Meter>
  );
}

export function Disks() {
  // Each answer may run the site's quota program.
  const polled = usePoll(() => get("/disks"), [], 30_000);
  return (
    <Card title="Disks">
      <Loaded from={polled}>
        {(disks) => disks.length === 0
          ? <Empty icon="disk" title="No disks are listed"><p>An admin names them with <code>PortalDisks</code>.</p></Empty>
          : <ul class="list">{disks.map((disk) => <li key={disk.path}><DiskRow disk={disk} /></li>)}</ul>}
      </Loaded>
    </Card>
  );
}
