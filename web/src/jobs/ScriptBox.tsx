// A plain text area over a coloured copy of its text, so that undo, selection and screen readers work as ever.

function lookOf(line: string): string {
  if (line.startsWith("#SBATCH")) return "directive";
  return /^\s*#/.test(line) ? "comment" : "";
}

interface Props {
  script: string;
  onInput: (script: string) => void;
  onSubmit: () => void;
}

export function ScriptBox({ script, onInput, onSubmit }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onSubmit();
  }
  return (
    <div class="script">
      <div aria-hidden="true">{script.split("\n").map((line, index) => <p key={index} class={lookOf(line)}>{line}</p>)}</div>
      <textarea aria-label="Script" spellcheck={false} autocapitalize="none" value={script} onKeyDown={onKeyDown}
        onInput={(event) => onInput(event.currentTarget.value)} />
    </div>
  );
}
