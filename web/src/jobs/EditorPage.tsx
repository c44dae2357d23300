// Writing a batch script, beside what would become of it.
import { useState } from "preact/hooks";
import { post } from "../api/client";
import { go } from "../base/route";
import { useAction } from "../ui/Action";
import { Card, Page } from "../ui/layout";
import { tell } from "../ui/notices";
import { ScriptBox } from "./ScriptBox";
import { Verdict } from "./Verdict";

const example = `#!/bin/bash
#SBATCH --job-name=hello
#SBATCH --time=10:00
#SBATCH --ntasks=1
#SBATCH --mem=500M

echo "Hello from $SLURMD_NODENAME"
`;

/** Text that outlasts a reload or a visit to another page. */
function useDraft(key: string, initial: string): [string, (text: string) => void] {
  const [text, setText] = useState(sessionStorage.getItem(key) ?? initial);
  function change(to: string) {
    setText(to);
    sessionStorage.setItem(key, to);
  }
  return [text, change];
}

export function EditorPage({ user }: { user: string }) {
  const [script, setScript] = useDraft(`berth.script.${user}`, example);
  const [folder, setFolder] = useDraft(`berth.folder.${user}`, "");
  const { isBusy, run } = useAction(async () => {
    const { id, advice } = await post("/jobs", { body: { script, folder: folder || undefined } });
    if (id === null) {
      tell("The script has --test-only, so nothing was submitted.");
      return;
    }
    tell([`Submitted job ${id}.`, ...advice].join("\n"));
    go(`#/jobs/${id}`);
  });
  return (
    <Page title="New job" back={{ to: "#/jobs", name: "Jobs" }}>
      <div class="columns">
        <Card title="Script" about={<>The <code>#SBATCH</code> lines take the options of sbatch.</>}>
          <ScriptBox script={script} onInput={setScript} onSubmit={run} />
          <label class="field">Folder to run in
            <input class="mono" placeholder="Your home folder" autocapitalize="none" spellcheck={false} value={folder}
              onInput={(event) => setFolder(event.currentTarget.value)} />
          </label>
        </Card>
        <Card title="If you submit it now">
          <Verdict script={script} folder={folder} />
          <button class="primary" aria-busy={isBusy} onClick={run}>Submit</button>
          <p class="muted small">Or press Ctrl+Enter in the script.</p>
        </Card>
      </div>
    </Page>
  );
}
