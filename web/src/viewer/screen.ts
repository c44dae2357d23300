// A desktop or a virtual machine, shown by noVNC.
import RFB from "@novnc/novnc";
import { openSocket } from "../api/client";
import type { Link, LinkEvents } from "./link";

const controlKeys: Partial<Record<string, number>> = { "\n": 0xff0d, "\t": 0xff09 };

/** X gives Latin-1 its own numbers, and the rest of Unicode an offset. */
function keysymOf(character: string): number {
  const point = character.codePointAt(0) ?? 0;
  return controlKeys[character] ?? (point < 0x100 ? point : 0x1000000 + point);
}

export function connectScreen(element: HTMLElement, job: string, events: LinkEvents, canResize: boolean): Link {
  const rfb = new RFB(element, openSocket("/jobs/{id}/screen", job));
  let isClosed = false;
  rfb.background = "transparent";
  rfb.resizeSession = canResize;
  rfb.scaleViewport = true;
  rfb.addEventListener("connect", () => events.onOpen());
  rfb.addEventListener("clipboard", (event) => events.onCopy((event as CustomEvent<{ text: string }>).detail.text));
  rfb.addEventListener("disconnect", () => {
    if (!isClosed) events.onClose();
    isClosed = true;
  });
  return {
    close() {
      const wasClosed = isClosed;
      isClosed = true;
      if (!wasClosed) rfb.disconnect();
    },
    focus: () => rfb.focus(),
    paste: (text) => rfb.clipboardPasteFrom(text),
    type(text) {
      for (const character of text) rfb.sendKey(keysymOf(character), null);
    },
    pressCtrlAltDel: () => rfb.sendCtrlAltDel(),
  };
}
