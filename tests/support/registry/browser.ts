import { findChromium } from "../../../runtime/actions/browser/chromium.ts";

const FLAGS = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update"],
];

export async function openBrowser() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: findChromium({ browser: "" }), args: FLAGS });
}
