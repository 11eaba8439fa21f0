// The board, and every screen that the journey passes by. T-1 is in REVIEW, and T-2 to T-5 in INBOX.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const {drive, drudge, inspect} = require('./browser');

async function signIn({page, origin, press, see}) {
  await page.goto(`${origin}/#/project/repo`);
  await page.getByLabel('Or paste a token').fill('wrong');
  await press('Sign in');
  await page.getByRole('alert').waitFor();
  await inspect(page);
  const token = fs.readFileSync(`${process.env.HOME}/.drudge/token`, 'utf8');
  await page.getByLabel('Or paste a token').fill(token);
  await press('Sign in');
  await see('Paused');
}

async function reorder({page, press}) {
  const tile = (id) => page.locator(`[data-task=${id}]`);
  const queueBecomes = async (order) => {
    const queue = () => drudge('task', 'list', '--status', 'ready', '--order', 'queue').tasks;
    for (const end = Date.now() + 90_000; queue().map(({id}) => id).join(' ') !== order;)
      assert.ok(Date.now() < end, `the queue did not become ${order}`);
    await page.waitForFunction((wanted) => {
      const tiles = [...document.querySelectorAll('[data-lane=READY] .tile')];
      return tiles.map((one) => one.dataset.task).join(' ') === wanted;
    }, order);
  };
  await tile('T-2').hover();
  await press('Queue T-2');
  await queueBecomes('T-2');
  await tile('T-3').dragTo(tile('T-2'), {targetPosition: {x: 40, y: 4}});
  await queueBecomes('T-3 T-2');
  await tile('T-5').getByRole('link').focus();
  for (const key of ['ArrowUp', 'Shift+ArrowRight']) await page.keyboard.press(key);
  await queueBecomes('T-3 T-2 T-4');
  for (const key of ['Shift+ArrowUp', 'Shift+ArrowUp', 'ArrowDown', 'Shift+ArrowDown'])
    await page.keyboard.press(key);
  await queueBecomes('T-4 T-2 T-3');
  await inspect(page);
}

async function stopEverything({page, press, open, see}) {
  await press('Unpause');
  await open('Drudgers');
  await see('Works on T-4');
  await inspect(page);
  await press('Stop all');
  await press('Stop everything');
  await see('Stopped 1 task, and paused');
  await open('Logs');
  await see('paused by tester', page.getByRole('log'));
  await inspect(page);
}

async function search({page, open, see}) {
  await open('History');
  await see('Choose a database');
  await inspect(page);
  await page.keyboard.press('/');
  await page.keyboard.type('100%');
  await page.waitForFunction(() => document.querySelectorAll('tbody tr').length === 1);
  await see('Fourth, at 100%');
}

async function changeSettings({page, press, open, see}) {
  await open('Settings');
  await page.getByLabel('Find a setting').fill('limits.');
  const set = async (value) => {
    await page.locator('[id="limits.attempts"]').fill(value);
    await press('Save');
  };
  await page.locator('label[for="limits.attempts"]', {hasText: 'Sessions'}).waitFor();
  await set('many');
  await see('limits.attempts', page.getByRole('alert'));
  await set('7');
  await see('Saved limits.attempts in drudge.toml');
  await inspect(page);
  const [download] = await Promise.all([page.waitForEvent('download'), press('Export')]);
  drudge('--project', 'repo', 'config', 'set', 'limits.attempts', '2');
  await page.locator('input[type=file]').setInputFiles(await download.path());
  await see('limits.attempts', page.getByRole('dialog'));
  assert.equal(drudge('--project', 'repo', 'config', 'show').settings.limits.attempts, 2);
  await press('Apply');
  await see('Changed 1 setting');
}

async function editPrompt({page, press, open, see}) {
  await open('Prompts');
  const template = page.getByLabel('Template');
  await template.fill(`${await template.inputValue()}Be brief.\n`);
  await press('Save a version');
  await press('Diff of Version 1');
  assert.equal(await page.locator('.added code').textContent(), 'Be brief.');
  await press('Close');
  await inspect(page);
  await press('Diff of Built in');
  await press('Restore this version');
  await see('Version 2');

  await open('ADRs');
  await see('It is <b>small</b>.');
  await inspect(page);
  await press('Approve');
  await see('There are no such records');
}

async function loseTheDaemon({page, origin, open, see}) {
  await open('repo');
  await see('Fifth');
  drudge('daemon', 'stop');
  await see('Disconnected.');
  await see('Fifth');
  drudge('--project', 'repo', 'task', 'add', 'Added meanwhile');
  drudge('daemon', 'start', '--port', new URL(origin).port);
  await see('Added meanwhile');
  await page.getByText('Disconnected.').waitFor({state: 'detached'});
}

drive(async (tools) => {
  for (const step of [signIn, reorder, stopEverything, search, changeSettings, editPrompt, loseTheDaemon])
    await step(tools);
}, [/status of 401.*whoami/, /status of 400.*config.set/, /net::ERR_/]);
