// Starts a data flow from the monitor page, and prints what that shows. Usage: CHROMIUM URL PICTURE_FOLDER
const { chromium } = require("playwright-core");

async function main(executablePath, url, folder) {
  const browser = await chromium.launch({ executablePath, args: ["--no-proxy-server"] });
  const page = await browser.newPage({ viewport: { width: 1480, height: 900 } });
  page.setDefaultTimeout(120_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  await page.getByRole("link", { name: "Pipelines" }).click();
  await page.getByRole("button", { name: "Run…" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await page.getByText("sink ·").waitFor();
  await page.screenshot({ path: `${folder}/flow.png` });
  const text = await page.locator("main").textContent();
  await browser.close();
  return { errors, text };
}

main(...process.argv.slice(2)).then((result) => console.log(JSON.stringify(result)));
