// A stand-in's real git repository, served by `git http-backend`.
'use strict';
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const {scratch} = require('./common');

const hook = `#!/bin/sh
while read -r old new ref; do
  if [ "$ref" = "$PROTECTED_REF" ]; then echo "$ref is a protected branch" >&2; exit 1; fi
done
`;

const identity = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Forge'],
    [`GIT_${role}_EMAIL`, 'forge@example.invalid'],
  ]),
);

class Repository {
  #merges = new Map();
  branches = new Map();

  constructor(id) {
    this.directory = path.join(scratch, `repository-${id}`);
    fs.mkdirSync(path.join(this.directory, 'hooks'), {recursive: true});
    this.git(['init', '--bare', '--template=', '--initial-branch=main']);
    fs.writeFileSync(path.join(this.directory, 'hooks', 'pre-receive'), hook, {mode: 0o755});
    const settings = '[receive]\nautogc = false\nhideRefs = refs/pull\nhideRefs = refs/merge-requests\n';
    fs.appendFileSync(
      path.join(this.directory, 'config'),
      `${settings}[uploadpack]\nallowAnySHA1InWant = true\n`,
    );
  }

  #run(words, {env = {}, input} = {}) {
    const base = {PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...identity};
    return spawnSync('git', words, {cwd: this.directory, env: {...base, ...env}, input, maxBuffer: Infinity});
  }

  git(words, options) {
    const done = this.#run(words, options);
    if (done.status !== 0) throw new Error(`git ${words.join(' ')}: ${done.stderr}`);
    return done.stdout.toString().trim();
  }

  readBranches() {
    const lines = this.git(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']);
    this.branches = new Map(
      lines
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(' ')),
    );
  }

  // `rest` is what follows the repository's name in the URL.
  serve(request, body, rest, person, protectedRef) {
    const [route, query = ''] = rest.split('?');
    const env = {
      GIT_PROJECT_ROOT: this.directory,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      PATH_INFO: route,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      REMOTE_USER: person,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
      PROTECTED_REF: protectedRef,
    };
    const {stdout} = this.#run(['http-backend'], {env, input: body});
    const end = stdout.indexOf('\r\n\r\n');
    const lines = stdout.subarray(0, end).toString().split('\r\n');
    const {Status: status = '200', ...headers} = Object.fromEntries(lines.map((line) => line.split(': ')));
    return {status: parseInt(status), headers, body: stdout.subarray(end + 4)};
  }

  // {tree, behind}: the merged tree, or null for a conflict, and whether the head lacks the base.
  compare(base, head) {
    const key = `${base} ${head}`;
    if (!this.#merges.has(key)) {
      const merged = this.#run(['merge-tree', '--write-tree', base, head]);
      const behind = this.#run(['merge-base', '--is-ancestor', base, head]).status !== 0;
      this.#merges.set(key, {tree: merged.status === 0 ? merged.stdout.toString().trim() : null, behind});
    }
    return this.#merges.get(key);
  }

  commit(tree, parents, message) {
    return this.git(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], {
      input: `${message}\n`,
    });
  }

  rebase(base, head) {
    const work = path.join(this.directory, 'rebasing');
    this.git(['worktree', 'add', '--detach', work, head]);
    try {
      this.git(['-C', work, 'rebase', '--force-rebase', base]);
      return this.git(['-C', work, 'rev-parse', 'HEAD']);
    } finally {
      this.git(['worktree', 'remove', '--force', work]);
    }
  }

  remove() {
    fs.rmSync(this.directory, {recursive: true, force: true});
  }
}

module.exports = {Repository};
