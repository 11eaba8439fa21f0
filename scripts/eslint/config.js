'use strict';
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {sourceType: 'commonjs', globals: globals.node},
    rules: {eqeqeq: 'error', 'prefer-const': 'error', 'max-len': ['error', 110]},
  },
];
