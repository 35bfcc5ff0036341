// The page as the tests see it: by the names a user, or a screen reader, would use.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { Host } from "./host";

export const CANONICALIZE = "mem2reg,loop-simplify,lcssa,loop-rotate";

export function fixture(name: string): string {
  return readFileSync(join(import.meta.dirname, "fixtures", name), "utf8");
}

export const BINARY = join(process.env.CARGO_TARGET_DIR ?? "target", "debug", "backedge");

/** Runs the native command line. */
export function backedge(args: string[], input = ""): string {
  return execFileSync(BINARY, args, { input, encoding: "utf8" });
}

export class Playground {
  constructor(readonly page: Page) {}

  get editor() {
    return this.page.getByRole("textbox", { name: "LLVM IR" });
  }
  get pipeline() {
    return this.page.getByRole("textbox", { name: "Pipeline" });
  }
  get before() {
    return this.page.getByRole("region", { name: "Before" });
  }
  get after() {
    return this.page.getByRole("region", { name: "After" });
  }
  get loopForm() {
    return this.page.getByRole("region", { name: "Loop form" });
  }
  get stepList() {
    return this.page.getByRole("group", { name: "Step list" });
  }
  get position() {
    return this.page.getByRole("navigation", { name: "Steps" }).getByRole("heading");
  }
  get title() {
    return this.page.getByRole("main").locator(".story h2");
  }
  get findings() {
    return this.page.getByRole("main").locator(".story .findings");
  }
  get currentRow() {
    return this.stepList.locator("[aria-current]").first();
  }
  get diff() {
    return this.page.getByRole("region", { name: "Text diff" });
  }
  get selection() {
    return this.page.getByRole("region", { name: "Selection" });
  }
  get alert() {
    return this.page.getByRole("alert");
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name });
  }
  picker(name: "Function" | "Target" | "Preset") {
    return this.page.getByRole("combobox", { name });
  }

  /** Waits until the page shows the answer to everything it was asked. */
  async settled(): Promise<void> {
    await expect(this.page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  }

  async open(url = "./"): Promise<void> {
    await this.page.goto(url);
    await this.settled();
  }

  async press(name: string | RegExp): Promise<void> {
    await this.button(name).click();
    await this.settled();
  }

  async view(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
    await this.settled();
  }

  /** Both edits come in one task. A run between them would move the step, on some machines and not on others. */
  async paste(ir: string, pipeline?: string): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.editor.evaluate(
      (editor, { ir, pipeline }) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", ir);
        editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        if (pipeline === undefined) return;
        const field = document.querySelector("[aria-label=Pipeline]") as HTMLTextAreaElement;
        field.focus();
        field.value = pipeline;
        field.dispatchEvent(new InputEvent("input", { bubbles: true }));
      },
      { ir, pipeline },
    );
    await this.settled();
  }

  parting(side: "A" | "B") {
    return this.page.getByRole("region", { name: `Where ${side} parts` });
  }

  /** The row of the loop timeline, or of the comparison's table, that starts with `name`. */
  lane(name: string) {
    return this.loopForm.getByRole("row", { name: new RegExp(`^${name}`) }).first();
  }

  async openExample(title: string | RegExp): Promise<void> {
    await this.button("Examples").click();
    await this.press(title);
  }

  async share(): Promise<string> {
    await this.button("Share").click();
    const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }
}

interface Fixtures {
  /** Violations of the policy, and requests to other origins. Any that is left at the end fails the test. */
  breaches: string[];
  /** Those that the test serves the site from. */
  origins: string[];
  /** A second server, with nothing on it yet. */
  host: Host;
  /** The page, not opened yet. An uncaught error in it fails the test. */
  app: Playground;
  /** The page in another browser profile, which has seen nothing. */
  stranger: Playground;
}

/** Adds to `breaches` what the pages of `context` do against their Content-Security-Policy or on another origin. */
async function police(context: BrowserContext, breaches: string[], origins: string[]): Promise<void> {
  await context.exposeFunction("reportBreach", (breach: string) => breaches.push(breach));
  await context.addInitScript(`addEventListener("securitypolicyviolation", (event) =>
    reportBreach(event.effectiveDirective + " forbids " + event.blockedURI + " at " + event.sourceFile), true)`);
  context.on("request", (request) => {
    const { protocol, origin } = new URL(request.url());
    if (/^http/.test(protocol) && !origins.includes(origin)) breaches.push(`a request for ${request.url()}`);
  });
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern.
  breaches: async ({}, use) => {
    const breaches: string[] = [];
    await use(breaches);
    expect(breaches).toEqual([]);
  },
  origins: ({ baseURL }, use) => use([new URL(`${baseURL}`).origin]),
  host: async ({ origins }, use) => {
    const host = new Host();
    await host.start();
    origins.push(host.origin);
    await use(host);
    host.stop();
  },
  context: async ({ context, breaches, origins }, use) => {
    await police(context, breaches, origins);
    await use(context);
  },
  app: async ({ page }, use) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(new Playground(page));
    expect(errors).toEqual([]);
  },
  stranger: async ({ browser, breaches, origins }, use) => {
    const context = await browser.newContext();
    await police(context, breaches, origins);
    await use(new Playground(await context.newPage()));
    await context.close();
  },
});
