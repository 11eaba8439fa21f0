// From an empty ledger to a merge, with markup wherever a person or an agent writes.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const {json} = require('node:stream/consumers');
const {setTimeout} = require('node:timers/promises');
const {drive, drudge, inspect} = require('./browser');

const markup = '<img src=x onerror=alert(1)>';
const title = `Paint ${markup}`;
const write = (name, text = '') => fs.writeFileSync(`${process.env.SCRATCH}/${name}`, text);

// Sets a webhook up, and gives the first notification that it gets.
function firstNotification() {
  return new Promise((resolve) => {
    const server = http.createServer((request, response) => {
      json(request).then(resolve).then(() => response.end());
    });
    server.unref().listen(0, '127.0.0.1', () => {
      const table = `[[notify]]\nplugin = 'webhook'\nurl = 'http://127.0.0.1:${server.address().port}'\n`;
      fs.appendFileSync(`${process.env.HOME}/.drudge/config.toml`, `${table}events = ['needs_human']\n`);
    });
  });
}

const finding = {
  severity: 'nit', dimension: 'security', title: markup, body: 'Why?', path: 'a', line: 1, suggestion: '',
};
const audit = {summary: 'Fine.', recommendation: 'approve', findings: [finding]};
write('audit', `${JSON.stringify({type: 'result', ok: true, text: JSON.stringify(audit)})}\n`);

drive(async ({page, origin, press, open, see}) => {
  const notification = firstNotification();
  const main = page.getByRole('main');
  const showsNoMarkup = async () => assert.equal(await main.locator('img, [href^=javascript]').count(), 0);

  await page.goto(drudge('dashboard', 'open', '--print').url);
  await see('Nothing needs you');
  assert.equal(page.url(), `${origin}/#/`);
  await inspect(page);
  await press('Choose a repository');
  await page.getByLabel('Path').fill(process.cwd());
  await press('Add project');
  await see('New tasks wait here');

  await page.keyboard.press('n');
  await page.getByLabel('Title').fill(title);
  await inspect(page);
  await press('Add to inbox');
  await page.locator('[data-task=T-1]').dragTo(page.locator('[data-lane=READY]'));
  await page.getByRole('region', {name: 'In progress'}).getByRole('link', {name: title}).click();

  const log = page.getByRole('log');
  await see(`reading ${markup}`, log);
  write('first');
  await see('still reading', log);
  assert.equal(drudge('task', 'show', 'T-1').phase, 'working');
  await showsNoMarkup();
  await inspect(page);

  await open('Needs you');
  write('second');
  await see(`Which colour? ${markup}`);
  await showsNoMarkup();
  await page.getByLabel('Your answer').fill('Use teal');
  await page.reload();
  assert.equal(await page.getByLabel('Your answer').inputValue(), 'Use teal');
  await page.emulateMedia({colorScheme: 'dark'});
  await inspect(page);
  await press('Send answer');

  const card = page.getByRole('article', {name: 'T-1'});
  for (const text of ['Checks passed', '$0.42', 'café menu.html', '+2']) await see(text, card);
  assert.deepEqual(await card.locator('.added code').allTextContents(), [markup, '-- a/dashes']);
  await showsNoMarkup();
  await inspect(page);
  await card.getByRole('link', {name: 'Not audited'}).click();
  await press('Run an audit');
  await see(markup, page.locator('.panel li'));
  await open('Needs you');
  await see('Audit: approve, 1 finding', card);
  const {head} = drudge('task', 'show', 'T-1').changes[0];
  await page.emulateMedia({colorScheme: 'light'});
  await page.setViewportSize({width: 375, height: 700});
  await inspect(page);
  const [decision] = await Promise.all([page.waitForRequest('**/api/task/decide'), press('Accept')]);
  assert.equal(decision.postDataJSON().head, head);
  await see('Merged just now');
  await see('Nothing needs you');
  await page.setViewportSize({width: 1400, height: 900});

  await page.goto('about:blank');
  const late = setTimeout(90_000, null, {ref: false}).then(() => assert.fail('no notification came'));
  await page.goto((await Promise.race([notification, late])).link);
  await page.getByRole('heading', {name: title}).waitFor();
  await see('Merged as');
  await press('Timeline');
  await see('Use teal', page.locator('.timeline'));
  await see('Accepted by tester');
  await press('Q&A');
  await page.getByLabel('Your question').fill('Is it safe?');
  await page.keyboard.press('Control+Enter');
  await see('It is safe.');

  for (const [screen, figure] of [['Costs', 'Cost by day, at most $0.42'], ['Analytics', 'at most 1']]) {
    await open(screen);
    await page.getByRole('img', {name: figure}).locator('canvas').waitFor();
    await inspect(page);
  }
});
