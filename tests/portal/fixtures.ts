// Signed-in browsers, each of which fails its test if its console shows an error, such as a breach of the content policy.
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { shell, signInLink, type User } from "./cluster";

/** Chromium reports every refused request as an error, so a test lists those that it brings about. */
class ConsoleWatch {
  private readonly errors: string[] = [];
  private readonly allowed: RegExp[] = [];

  follow(page: Page): void {
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") this.errors.push(`${message.text()} (${message.location().url})`);
    });
  }

  allow(...patterns: RegExp[]): void {
    this.allowed.push(...patterns);
  }

  unexpected(): string[] {
    return this.errors.filter((error) => !this.allowed.some((pattern) => pattern.test(error)));
  }
}

async function signIn(page: Page, user: User): Promise<void> {
  await page.goto(signInLink(user));
  await expect(page.getByRole("banner")).toContainText(user);
}

export const test = base.extend<{ errors: ConsoleWatch; alice: Page; bob: Page }>({
  errors: [
    async ({ page }, use) => {
      const watch = new ConsoleWatch();
      watch.follow(page);
      await use(watch);
      const unexpected = watch.unexpected();
      shell("root", "squeue -h -o %F | xargs -r scancel -Q");
      await expect.poll(() => shell("root", "squeue -h")).toBe("");
      expect(unexpected).toEqual([]);
    },
    { auto: true },
  ],
  async alice({ page }, use) {
    await signIn(page, "alice");
    await use(page);
  },
  async bob({ browser, errors }, use) {
    const context = await browser.newContext();
    const page = await context.newPage();
    errors.follow(page);
    await signIn(page, "bob");
    await use(page);
    await context.close();
  },
});

export async function visit(page: Page, hash: string): Promise<void> {
  await page.goto(new URL(hash, page.url()).href);
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Returns the job's id. */
export async function launch(page: Page, type: string): Promise<string> {
  await page.getByRole("link", { name: "Desktops" }).click();
  await button(card(page, type), "Launch").click();
  const job = card(page, "My sessions").getByRole("listitem").filter({ hasText: type }).getByRole("link");
  return (await job.innerText()).replace("Job ", "");
}

/** Returns once keys would reach the far side. */
export async function connect(page: Page): Promise<void> {
  await button(page, "Connect").click();
  await expect(button(page, "Clipboard")).toBeEnabled();
}

/** The status with which the API answers the page's own credentials. */
export function statusOf(page: Page, method: string, path: string): Promise<number> {
  return page.evaluate(async (request) => {
    const headers = { "X-Berth-Csrf": localStorage.getItem("berth.csrf") ?? "" };
    return (await fetch(`/api/v1${request.path}`, { method: request.method, headers })).status;
  }, { method, path });
}

/** The part of the remote screen that is near this colour, from 0 to 1. The picture may be compressed with loss. */
export function partOfScreen(page: Page, colour: [red: number, green: number, blue: number]): Promise<number> {
  return page.locator(".screen canvas").evaluate((canvas: HTMLCanvasElement, wanted) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let near = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      if (wanted.every((value, channel) => Math.abs((pixels[at + channel] ?? 0) - value) < 24)) near++;
    }
    return near / (pixels.length / 4);
  }, colour);
}
