'use strict';
const js = require('@eslint/js');
const globals = require('globals');
const typescript = require('typescript-eslint');

const typed = ['**/*.ts', '**/*.tsx'];

module.exports = [
  js.configs.recommended,
  {rules: {eqeqeq: 'error', 'prefer-const': 'error'}},
  {
    files: ['**/*.js'],
    languageOptions: {sourceType: 'commonjs', globals: globals.node},
    rules: {'max-len': ['error', 110]},
  },
  {files: ['tests/dashboard/*.js'], languageOptions: {globals: globals.browser}},
  ...typescript.configs.recommendedTypeChecked.map((config) => ({...config, files: typed})),
  {
    files: typed,
    languageOptions: {parserOptions: {project: './tsconfig.json', tsconfigRootDir: __dirname}},
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', {allowExpressions: true}],
      'no-restricted-syntax': ['error', {
        selector: ':matches(Identifier, JSXIdentifier)[name=/[iI]nnerHTML|outerHTML|insertAdjacentHTML/]',
        message: "Users' and agents' text must stay text.",
      }],
    },
  },
];
