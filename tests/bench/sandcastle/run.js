// run.js BRANCH COMMAND
// Has sandcastle run a shell command as its agent, without a sandbox, on a branch of its own.
'use strict';

async function main(branch, command) {
  const folder = `${process.env.DRUDGE_BENCH_SANDCASTLE}/@ai-hero/sandcastle/dist`;
  const [{run}, {noSandbox}] = await Promise.all([
    import(`${folder}/index.js`),
    import(`${folder}/sandboxes/no-sandbox.js`),
  ]);
  await run({
    agent: {
      name: 'command',
      env: {},
      captureSessions: false,
      buildPrintCommand: () => ({command}),
      parseStreamLine: () => [],
    },
    sandbox: noSandbox(),
    prompt: 'Work',
    branchStrategy: {type: 'branch', branch},
  });
}

main(...process.argv.slice(2));
