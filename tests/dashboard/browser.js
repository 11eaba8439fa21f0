// What the scripts share: Chromium, a page that is watched for errors, and the program.
'use strict';
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const axe = require('axe-core');
const {chromium} = require('playwright-core');

function drudge(...words) {
  return JSON.parse(execFileSync(process.env.PROGRAM, words, {encoding: 'utf8'}));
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
async function drive(steps) {
  const browser = await launch();
  const page = await browser.newPage({viewport: {width: 1400, height: 900}, reducedMotion: 'reduce'});
  const {origin} = new URL(drudge('daemon', 'status').url);
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('dialog', (dialog) => errors.push('a script ran') && dialog.dismiss());
  page.on('request', (sent) => new URL(sent.url()).origin === origin || errors.push(`asked ${sent.url()}`));
  try {
    await steps({
      page,
      origin,
      errors,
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
