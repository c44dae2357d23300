// Desktops, terminals, virtual machines and web apps.
import { expect, type Page } from "@playwright/test";
import { jobField, shell, submit } from "./cluster";
import { button, card, connect, launch, partOfScreen, test, visit } from "./fixtures";

async function enter(page: Page, line: string): Promise<void> {
  await page.keyboard.type(`${line}\n`);
}

/** Closes the socket that the next key goes to. */
async function dropSocket(page: Page): Promise<void> {
  await page.evaluate(() => {
    const original = Object.getOwnPropertyDescriptors(WebSocket.prototype).send;
    WebSocket.prototype.send = function (this: WebSocket) {
      Object.defineProperty(WebSocket.prototype, "send", original);
      this.close();
    };
  });
  await page.locator(".screen canvas").press("Shift");
}

const screenWidth = (page: Page) => page.locator(".screen canvas").evaluate((canvas: HTMLCanvasElement) => canvas.width);
const terminal = (page: Page) => page.locator(".xterm-rows");
const magentaPart = (page: Page) => partOfScreen(page, [255, 0, 255]);

test("a desktop takes keys, shares a clipboard, resizes, and is as it was left", async ({ alice, errors }) => {
  // noVNC says this if a connection ends while it is drawing.
  errors.allow(/^Got data while/);
  const job = await launch(alice, "Desktop");
  await connect(alice);

  await test.step("typing turns its xterm magenta", async () => {
    shell("alice", String.raw`printf '%s\n' "printf '\e]11;#ff00ff\a'" >paint`);
    // Keys are lost until the xterm is up and has the focus, and nothing outside tells when that is.
    await expect(async () => {
      await alice.locator(".screen canvas").click({ position: { x: 300, y: 300 } });
      await enter(alice, ". ~/paint");
      await expect.poll(() => magentaPart(alice), { timeout: 3000 }).toBeGreaterThan(0.02);
    }).toPass({ timeout: 60_000 });
  });

  await test.step("text goes to its clipboard and comes back changed", async () => {
    await button(alice, "Clipboard").click();
    await alice.getByLabel("Text").fill("from the browser");
    await button(alice, "Send").click();
    await expect(alice.locator(".screen canvas")).toBeFocused();
    await enter(alice, "t=$(xclip -o -sel c); xclip -sel c <<<${t^^}");
    await button(alice, "Clipboard").click();
    await expect(alice.getByLabel("Text")).toHaveValue("FROM THE BROWSER\n");
    await button(alice, "Close").click();
  });

  await test.step("it takes the window's size", async () => {
    await alice.setViewportSize({ width: 1000, height: 700 });
    await expect.poll(() => screenWidth(alice)).toBe(1000);
  });

  await test.step("a connection that drops is made again", async () => {
    await Promise.all([alice.waitForEvent("websocket"), dropSocket(alice)]);
    await expect(button(alice, "Clipboard")).toBeEnabled();
    await expect.poll(() => magentaPart(alice)).toBeGreaterThan(0.02);
  });

  await test.step("it is extended, left, joined again and stopped", async () => {
    await button(alice, "Extend 1 h").click();
    await expect.poll(() => jobField(job, "%l")).toBe("2:00:00");
    await alice.getByRole("link", { name: "Back" }).click();
    await connect(alice);
    await expect.poll(() => magentaPart(alice)).toBeGreaterThan(0.02);
    // The page may try once more before it learns that the job has ended.
    errors.allow(/WebSocket connection/, /Failed when connecting/);
    await button(alice, "Stop").click();
    await button(alice.getByRole("dialog"), "Stop").click();
    await expect(card(alice, "My sessions")).toContainText("You have none");
  });
});

test("a terminal in a new job runs a command, and follows the window's size", async ({ alice }) => {
  const job = await launch(alice, "Shell");
  await connect(alice);
  await expect(terminal(alice)).toContainText("$");
  await enter(alice, 'echo "$(whoami) in job $SLURM_JOB_ID"');
  await expect(terminal(alice)).toContainText(`alice in job ${job}`);

  const rows = terminal(alice).locator("> div");
  const before = await rows.count();
  await alice.setViewportSize({ width: 900, height: 500 });
  await expect(rows).not.toHaveCount(before);
  await enter(alice, "echo rows $(stty size)");
  await expect(terminal(alice)).toContainText(`rows ${await rows.count()} `);

  await alice.keyboard.press("Control+Alt+Home");
  await expect(alice.getByRole("link", { name: "Back" })).toBeFocused();
});

test("a terminal opens in a running batch job, and again after its shell ends", async ({ alice }) => {
  const job = submit("alice", "--wrap 'sleep 600'");
  await visit(alice, `#/jobs/${job}`);
  await alice.getByRole("link", { name: "Terminal" }).click();
  await expect(terminal(alice)).toContainText("$");
  await enter(alice, "exit");

  await button(alice, "New shell").click();
  await expect(terminal(alice)).not.toContainText("exit");
  await expect(terminal(alice)).toContainText("$");
  await enter(alice, 'echo "in job $SLURM_JOB_ID"');
  await expect(terminal(alice)).toContainText(`in job ${job}`);
});

test("a virtual machine shows its screen, takes a key and restarts", { tag: "@slow" }, async ({ alice }) => {
  await launch(alice, "Guest");
  await connect(alice);
  await expect.poll(() => partOfScreen(alice, [0, 170, 0])).toBeGreaterThan(0.9);
  await alice.keyboard.press("Space");
  await expect.poll(() => partOfScreen(alice, [170, 0, 170])).toBeGreaterThan(0.9);
  await button(alice, "Ctrl-Alt-Del").click();
  await expect.poll(() => partOfScreen(alice, [0, 170, 0])).toBeGreaterThan(0.9);
});

test("Jupyter runs a cell, at an origin of its own", { tag: "@slow" }, async ({ alice, context }) => {
  const job = await launch(alice, "Jupyter");
  const [jupyter] = await Promise.all([context.waitForEvent("page"), button(alice, "Open").click()]);
  await jupyter.locator("#new-dropdown-button").click();
  expect(new URL(jupyter.url()).hostname).not.toBe(new URL(alice.url()).hostname);

  const [notebook] = await Promise.all([context.waitForEvent("page"), jupyter.locator("#kernel-python3 a").click()]);
  await expect(notebook.locator(".kernel_idle_icon")).toBeVisible();
  await notebook.locator(".cell .CodeMirror").click();
  await notebook.keyboard.insertText("import os; print(6 * 7, os.environ['SLURM_JOB_ID'])");
  await notebook.keyboard.press("Shift+Enter");
  await expect(notebook.locator(".output_stdout")).toHaveText(`42 ${job}`);
});

test("an app that cannot start says why", async ({ alice }) => {
  await launch(alice, "Broken");
  await expect(card(alice, "My sessions").getByRole("alert")).toContainText(/missing\.img|qemu/);
});
