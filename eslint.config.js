// .ci/run installs ESLint into build-tools/, and puts that on NODE_PATH.
const { configs } = require('@eslint/js');
const { browser } = require('globals');

module.exports = [{
  files: ['harness/report/web/assets/*.js'],
  // A page's scripts are joined into one, so each says what it takes from the others.
  languageOptions: { sourceType: 'script', globals: browser },
  rules: { ...configs.recommended.rules, curly: 'error', eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
}];
