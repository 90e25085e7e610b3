import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type Server, type ServerOptions, startServer } from "../support/server";

export const MINUTES = 60_000;

/** `serve` starts a server that ends with the test. A page that throws, or reaches beyond loopback, fails the test. */
export const test = base.extend<{ serve(options?: ServerOptions): Promise<Server> }>({
  async serve({ page }, use) {
    const servers: Server[] = [];
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => {
        faults.push(`asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    await use(async (options) => {
      const server = await startServer(options);
      servers.push(server);
      return server;
    });
    await Promise.all(servers.map((server) => server.stop()));
    expect(faults).toEqual([]);
  },
});

export const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });

export const notice = (page: Page, text: string): Locator =>
  page.getByRole("main").locator("[role=status], [role=alert]").filter({ hasText: text });

export async function goTo(page: Page, section: string): Promise<void> {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: section }).click();
}

export async function allowUnisolated(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Allow running unisolated" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Allow" }).click();
}

export async function expectAccessibleInLightAndDark(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveClass(colorScheme);
    // Toasts fade, and a colour that is caught halfway has no contrast to speak of.
    const { violations } = await new AxeBuilder({ page }).exclude("[data-sonner-toaster]").analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
}
