// What the scripts share: Chromium, a page that is watched for errors, and the program.
'use strict';
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const axe = require('axe-core');
const {chromium} = require('playwright-core');

// It runs outside the repository, which it would otherwise register.
function drudge(...words) {
  return JSON.parse(execFileSync(process.env.PROGRAM, words, {encoding: 'utf8', cwd: process.env.SCRATCH}));
}

function launch() {
  return chromium.launch({executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic']});
}

// Fails on a serious finding of axe-core, and on a page that is wider than its window.
async function inspect(page) {
  await page.waitForFunction(() => !document.querySelector('.loading, [aria-busy=true]'));
  const {violations} = await page.evaluate(`${axe.source}; axe.run({resultTypes: ['violations']})`);
  const serious = violations.filter(({impact}) => impact === 'serious' || impact === 'critical');
  const found = serious.flatMap(({id, nodes}) => nodes.map((node) => `${id}: ${node.html}`));
  assert.deepEqual(found, [], `on ${page.url()}:\n${found.join('\n')}`);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${page.url()} is ${overflow} pixels too wide`);
}

// Runs the steps, and fails on any error in the console, alert, or request to another site.
// Chromium logs each failed request as an error, so `provoked` has those that the steps ask for.
async function drive(steps, provoked = []) {
  const browser = await launch();
  const page = await browser.newPage({viewport: {width: 1400, height: 900}, reducedMotion: 'reduce'});
  const {origin} = new URL(drudge('daemon', 'status').url);
  const errors = [];
  page.setDefaultTimeout(90_000);
  page.on('console', (message) => {
    const text = `${message.text()} ${message.location().url}`;
    if (message.type() === 'error' && !provoked.some((pattern) => pattern.test(text))) errors.push(text);
  });
  page.on('response', (answer) => answer.status() >= 500 && answer.text().then(console.error, console.error));
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('dialog', (dialog) => errors.push('a script ran') && dialog.dismiss());
  page.on('request', (sent) => new URL(sent.url()).origin === origin || errors.push(`asked ${sent.url()}`));
  try {
    await steps({
      page,
      origin,
      press: (name, within = page) => within.getByRole('button', {name, exact: true}).click(),
      open: (name) => page.getByRole('navigation').getByRole('link', {name}).click(),
      see: (text, within = page) => within.getByText(text).first().waitFor(),
    });
    assert.deepEqual(errors, []);
  } catch (failure) {
    console.error(failure, errors, await page.locator('body').innerText());
    process.exitCode = 1;
  } finally {
    await browser.close();
  }
}

module.exports = {drive, drudge, inspect, launch};
