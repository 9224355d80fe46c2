// Uses the monitor page by keyboard, and prints what it shows. Usage: CHROMIUM URL PICTURE_FOLDER
const { chromium } = require("playwright-core");

async function main(executablePath, url, folder) {
  const browser = await chromium.launch({ executablePath, args: ["--no-proxy-server"] });
  const page = await browser.newPage({ viewport: { width: 1240, height: 900 } });
  page.setDefaultTimeout(120_000);
  const [errors, origins, texts] = [[], new Set(), {}];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const press = (role, name) => page.getByRole(role, { name, exact: true }).first().press("Enter");
  const look = async (name, awaited) => {
    await page.locator("main").getByText(awaited).first().waitFor();
    texts[name] = await page.locator("main").innerText();
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
    }
  };

  await page.goto(url);
  await press("link", "Pipelines");
  await look("pipelines", "Runnable");
  await press("button", "Run…");
  await page.getByLabel("note").fill("<img src=x>");
  await page.keyboard.press("Enter");
  await look("run", "Verified");
  await press("button", "Cancel");
  await press("button", "Rerun from the failure");
  await press("button", "Rerun");
  await press("button", "Cancel");
  await page.getByRole("button", { name: "Rerun all" }).waitFor();
  await press("link", "Runs");
  await look("runs", "rerun later");
  await press("link", "Triggers");
  await look("triggers", "None has fired");
  const images = await page.locator("main img").count();
  await browser.close();
  return { errors, origins: [...origins], texts, images, address: page.url() };
}

main(...process.argv.slice(2)).then((result) => console.log(JSON.stringify(result)));
