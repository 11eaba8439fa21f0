// Bundles src/ and writes it as the C++ file that defines assets(): node bundle.js OUTPUT DEPFILE
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const [output, depfile] = process.argv.slice(2);
const modules = path.resolve(path.dirname(output), 'node_modules');
const source = (name) => path.join(__dirname, 'src', name);
const types = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml'};

const {outputFiles, metafile} = require(path.join(modules, 'esbuild')).buildSync({
  entryPoints: [{in: source('main.tsx'), out: 'app'}, source('index.html'), source('icon.svg')],
  loader: {'.html': 'copy', '.svg': 'copy'},
  nodePaths: [modules],
  outdir: '/',
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox121', 'safari17.5'],
  write: false,
  metafile: true,
});

const assets = outputFiles.map((file) => {
  const route = file.path === '/index.html' ? '/' : file.path;
  const type = `${types[path.extname(file.path)]}; charset=utf-8`;
  return `{"${route}", "${type}", R"embedded(${file.text})embedded"sv}`;
});
fs.writeFileSync(output, `// Generated from core/dashboard/src.
#include "dashboard/assets.hpp"

using namespace std::literals;

std::span<const drudge::dashboard::Asset> drudge::dashboard::assets() {
  static constexpr Asset all[] = {${assets.join(',\n')}};
  return all;
}
`);
const inputs = Object.keys(metafile.inputs).map((name) => name.replaceAll(' ', '\\ '));
fs.writeFileSync(depfile, `${output}: ${inputs.join(' ')}\n`);
