// How many of each type of desktop are free and in use.
import { get } from "../api/client";
import { usePoll } from "../api/poll";
import { number, resources } from "../base/format";
import { NoTypes } from "../desktops/TypeCard";
import { Icon } from "../ui/Icon";
import { Card } from "../ui/layout";
import { Loaded } from "../ui/states";

export function Availability() {
  const polled = usePoll(() => get("/apps"), [], 15_000); // Each answer costs a test submission of every type.
  return (
    <Card title="Desktops" tools={<a href="#/desktops">Launch one</a>}>
      <Loaded from={polled}>
        {(types) => types.length === 0 ? <NoTypes /> : (
          <table>
            <thead><tr><th>Type</th><th class="figure">Available</th><th class="figure">In use</th></tr></thead>
            <tbody>
              {types.map((type) => (
                <tr key={type.name}>
                  <td>
                    <div class="titled">
                      <span class="tile"><Icon name={type.kind} /></span>
                      <div><b>{type.name}</b><p class="muted small">{resources(type)}</p></div>
                    </div>
                  </td>
                  <td class="figure">{type.available === null ? "Private" : number(type.available)}</td>
                  <td class="figure">{number(type.in_use)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Card>
  );
}
