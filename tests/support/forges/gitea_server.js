// Starts a real Gitea: SQLite, offline, on loopback, with everything in the scratch directory.
'use strict';
const {execFileSync, spawn} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {listen, people, scratch, send, until} = require('./common');

const password = 'only-for-tests';

function settings(work, origin) {
  return `RUN_MODE = prod
WORK_PATH = ${work}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${new URL(origin).port}
ROOT_URL = ${origin}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = ${work}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[service]
DISABLE_REGISTRATION = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
BATCH_LENGTH = 1
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
}

async function start() {
  const installed = process.env.DRUDGE_TEST_GITEA;
  if (!installed) throw new Error('DRUDGE_TEST_GITEA must name the gitea program, as scripts/test makes it');
  const work = path.join(scratch, 'gitea');
  fs.mkdirSync(work, {mode: 0o700});
  const {origin, close} = await listen(() => undefined);
  close();
  const ini = path.join(work, 'app.ini');
  fs.writeFileSync(ini, settings(work, origin));

  const options = {cwd: work, env: {PATH: process.env.PATH, HOME: work, USER: os.userInfo().username}};
  let program = installed;
  // Gitea does not run as root, and another user may not reach the place where it is installed.
  if (process.getuid() === 0) {
    const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
    Object.assign(options, {uid: id('-u'), gid: id('-g')});
    options.env.USER = 'nobody';
    program = path.join(work, 'gitea');
    fs.copyFileSync(installed, program);
    for (const file of [work, ini]) fs.chownSync(file, options.uid, options.gid);
  }
  const argv = (...words) => ['--work-path', work, '--config', ini, ...words];
  execFileSync(program, argv('migrate'), options);
  const create = [
    'admin',
    'user',
    'create',
    '--admin',
    '--username',
    'admin',
    '--email',
    'admin@example.invalid',
  ];
  execFileSync(program, argv(...create, '--password', password, '--must-change-password=false'), options);

  const log = path.join(work, 'output');
  const output = fs.openSync(log, 'a');
  const child = spawn(program, argv('web'), {...options, detached: true, stdio: ['ignore', output, output]});
  process.prependListener('exit', () => child.exitCode === null && process.kill(-child.pid, 'SIGKILL'));
  await until('Gitea to start', () => {
    if (child.exitCode !== null) throw new Error(`Gitea has ended: ${fs.readFileSync(log)}`);
    return send(`${origin}/api/healthz`, 'GET', {}).then(
      ({status}) => status === 200,
      () => false,
    );
  });

  const post = async (person, route, body) => {
    const headers = {
      authorization: `Basic ${btoa(`${person}:${password}`)}`,
      'content-type': 'application/json',
    };
    const answer = await send(`${origin}/api/v1${route}`, 'POST', headers, JSON.stringify(body));
    if (answer.status !== 201) throw new Error(`${route}: ${answer.status} ${answer.body}`);
    return JSON.parse(answer.body);
  };
  const tokens = {};
  for (const username of people) {
    const email = `${username}@example.invalid`;
    await post('admin', '/admin/users', {username, email, password, must_change_password: false});
    tokens[username] = (
      await post(username, `/users/${username}/tokens`, {name: 'test', scopes: ['all']})
    ).sha1;
  }
  return {origin, tokens};
}

module.exports = {password, start};
