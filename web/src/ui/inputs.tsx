// Controls for choosing and searching.
import { useId } from "preact/hooks";
import { Icon } from "./Icon";

interface Choice<Key extends string> {
  name: string;
  options: Record<Key, string>;
  value: NoInfer<Key>;
  onChange: (value: NoInfer<Key>) => void;
}

/** Radio buttons underneath, so the arrow keys work. */
export function Segments<Key extends string>({ name, options, value, onChange }: Choice<Key>) {
  const group = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={name}>
      {(Object.keys(options) as Key[]).map((key) => (
        <label key={key}>
          <input type="radio" name={group} checked={key === value} onChange={() => onChange(key)} />
          {options[key]}
        </label>
      ))}
    </div>
  );
}

export function Search({ name, value, onInput }: { name: string; value: string; onInput: (value: string) => void }) {
  return (
    <label class="search">
      <Icon name="search" />
      <input type="search" aria-label={name} placeholder={name} value={value}
        onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}
