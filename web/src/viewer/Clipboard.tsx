// Text on its way to or from the far side. It works where the browser keeps its own clipboard from the page.
import { Dialog } from "../ui/Dialog";
import type { Link, LinkKind } from "./link";

const explanations: Record<LinkKind, string> = {
  desktop: "What you copy on the desktop appears here. What you send can be pasted there.",
  vm: "A virtual machine has no clipboard in common with yours, so the text is typed into it.",
  terminal: "In the terminal, Ctrl+Shift+C copies and Ctrl+Shift+V pastes.",
};

interface Props {
  link: Link;
  kind: LinkKind;
  text: string;
  onInput: (text: string) => void;
  onClose: () => void;
}

export function Clipboard({ link, kind, text, onInput, onClose }: Props) {
  const deliver = (way: "paste" | "type") => () => {
    link[way]?.(text);
    onClose();
  };
  return (
    <Dialog title="Clipboard" onClose={onClose}>
      <p class="muted">{explanations[kind]}</p>
      <textarea class="mono" aria-label="Text" rows={6} spellcheck={false} autocapitalize="none" value={text}
        onInput={(event) => onInput(event.currentTarget.value)} />
      <footer>
        <button onClick={onClose}>Close</button>
        {link.type && <button onClick={deliver("type")}>Type it</button>}
        {kind !== "vm" && <button class="primary" onClick={deliver("paste")}>Send</button>}
      </footer>
    </Dialog>
  );
}
