// A shell in a job, shown by xterm.js.
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { openSocket } from "../api/client";
import type { Link, LinkEvents } from "./link";

const mostInFrame = 32 * 1024;
const encoder = new TextEncoder();

function frame(kind: "i" | "w", content: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(5 + content.length);
  new DataView(bytes.buffer).setUint32(0, 1 + content.length, true);
  bytes[4] = kind.charCodeAt(0);
  bytes.set(content, 5);
  return bytes;
}

/** Ctrl+C and Ctrl+V belong to the shell, so with Shift they copy and paste. */
function takesKey(terminal: Terminal, event: KeyboardEvent, events: LinkEvents): boolean {
  if (!event.ctrlKey || !event.shiftKey) return true;
  if (event.code === "KeyC" && event.type === "keydown") {
    event.preventDefault();
    if (terminal.hasSelection()) events.onCopy(terminal.getSelection());
  }
  return event.code !== "KeyC" && event.code !== "KeyV";
}

export function connectTerminal(element: HTMLElement, job: string, events: LinkEvents): Link {
  const theme = { background: "#0c141b", foreground: "#dce6ec", cursor: "#ffb547", selectionBackground: "#2b5563" };
  const terminal = new Terminal({ fontFamily: "JetBrains, monospace", fontSize: 14, scrollback: 10_000, theme });
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  terminal.open(element);
  terminal.attachCustomKeyEventHandler((event) => takesKey(terminal, event, events));
  fitter.fit();
  const observer = new ResizeObserver(() => fitter.fit());
  observer.observe(element);

  const socket = openSocket("/jobs/{id}/terminal", job);
  function send(kind: "i" | "w", content: Uint8Array) {
    if (socket.readyState !== WebSocket.OPEN) return;
    for (let at = 0; at < content.length; at += mostInFrame) socket.send(frame(kind, content.subarray(at, at + mostInFrame)));
  }
  const sendSize = () => send("w", encoder.encode(`${terminal.rows} ${terminal.cols}`));
  terminal.onResize(sendSize);
  terminal.onData((text) => send("i", encoder.encode(text)));
  terminal.onBinary((text) => send("i", Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
  socket.onopen = () => {
    sendSize();
    events.onOpen();
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => terminal.write(new Uint8Array(data));
  socket.onclose = () => events.onClose();

  return {
    close() {
      socket.onclose = socket.onmessage = null;
      socket.close();
      observer.disconnect();
      terminal.dispose();
    },
    focus: () => terminal.focus(),
    paste: (text) => terminal.paste(text),
  };
}
