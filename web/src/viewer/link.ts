// What a desktop's connection and a terminal's have in common. Each has a large library, and is loaded when it is needed.

export interface Link {
  close(): void;
  focus(): void;
  /** Gives the far side text: for its clipboard if it has one. */
  paste(text: string): void;
  /** Presses the text's keys. */
  type?(text: string): void;
  pressCtrlAltDel?(): void;
}

export interface LinkEvents {
  onOpen(): void;
  onClose(): void;
  /** Text was copied on the far side. */
  onCopy(text: string): void;
}

export type LinkKind = "desktop" | "vm" | "terminal";
type Connector = (element: HTMLElement, job: string, events: LinkEvents) => Link;

export async function loadConnector(kind: LinkKind): Promise<Connector> {
  if (kind === "terminal") {
    // The terminal measures its font once.
    const [{ connectTerminal }] = await Promise.all([import("./terminal"), document.fonts.load("14px JetBrains")]);
    return connectTerminal;
  }
  const { connectScreen } = await import("./screen");
  return (element, job, events) => connectScreen(element, job, events, kind === "desktop");
}
