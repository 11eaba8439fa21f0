// For each line "URL TOKEN", prints the milliseconds from navigation until the first screen is complete.
'use strict';
const readline = require('node:readline');
const {launch} = require('./browser');

function timeFirstScreen(token) {
  localStorage.setItem('token', token);
  window.firstScreen = new Promise((resolve) => {
    new MutationObserver(() => {
      if (document.querySelector('article') && !document.querySelector('.loading'))
        resolve(performance.now());
    }).observe(document, {childList: true, subtree: true});
  });
}

async function main() {
  const browser = await launch();
  for await (const line of readline.createInterface({input: process.stdin})) {
    const [url, token] = line.split(' ');
    const page = await browser.newPage();
    await page.addInitScript(timeFirstScreen, token);
    await page.goto(url);
    const time = await page.evaluate(() => window.firstScreen);
    if (await page.getByRole('alert').count()) throw new Error(await page.getByRole('main').innerText());
    await page.close();
    console.log(time);
  }
  await browser.close();
}

main();
