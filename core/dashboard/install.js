// Installs the packages of package.json in the build directory: node install.js NPM STAMP
'use strict';
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const [npm, stamp] = process.argv.slice(2);
const folder = path.resolve(path.dirname(stamp));
fs.copyFileSync(path.join(__dirname, 'package.json'), path.join(folder, 'package.json'));
const quietly = ['--no-audit', '--no-fund', '--no-package-lock', '--loglevel=error'];
execFileSync(npm, ['install', '--prefix', folder, '--prefer-offline', ...quietly], {stdio: 'inherit'});
fs.writeFileSync(stamp, '');
