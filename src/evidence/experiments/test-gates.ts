import { posix } from 'node:path';
import { possibleCommands } from '../../model/shell';

const RUNNER =
  /^(?:jest|vitest|_?mocha|ava|tape?|uvu|jasmine|karma|cypress|pytest|py\.test|unittest|nose2|tox|nox|rspec|phpunit|pest|ctest|bats|prove|gotestsum|ginkgo|nextest)$/;
/** `test`, `test:unit`, `run-tests.sh`, `test/all.js`, `testDebugUnitTest` */
const NAMES_TESTS = /(?:^|[^a-zA-Z])(?:(?:run|unit)?tests?|specs?|e2e)(?![a-z])|[a-z]Tests?$/;
const CHECKS_WITHOUT_RUNNING =
  /^(?:eslint|biome|oxlint|prettier|stylelint|markdownlint\S*|standard|xo|tsc|vue-tsc|tsd|knip|ruff|flake8|pylint|mypy|pyright|black|isort|bandit|rubocop|phpstan|phpcs|shellcheck|gofmt|golangci-lint|staticcheck|vet|clippy|fmt|format|lint|typecheck|esbuild|--check|compileall|py_compile)$|^(?:lint|format|build|typecheck)[:-]|:(?:lint|types?|typecheck|format)$/;
const SHELL_TOOL =
  /^(?:test|\[\[?|cd|pushd|echo|printf|ls|cat|rm|rimraf|cp|mv|mkdir|touch|grep|rg|find|git|diff|export)$/;
/** Goals that run the tests on their way. */
const GOALS: [tool: RegExp, goal: RegExp][] = [
  [/^g?make$/, /^check$/],
  [/^mvnw?$/, /^(?:verify|package|install)$/],
  [/^gradlew?$/, /^(?:check|build)$/],
  [/^(?:npm|pnpm|cargo)$/, /^t$/],
];

/** Whether a gate runs tests. `scripts` is the text of the package scripts behind it, one to a line. */
export function isTestGate(command: string, scripts: string): boolean {
  return possibleCommands(`${command}\n${scripts}`).some(runsTests);
}

const BUILD =
  /(?:^|[\s:])(?:build|compile|generate|codegen)(?:$|[\s:])|\b(?:tsc(?!.*--noEmit)|tsup|webpack|rollup)\b|^make(?: all)?$/;

export const isBuild = (command: string): boolean => BUILD.test(command);

/** It only looks at the code. */
export function isLint(command: string): boolean {
  const checks = command.split(/\s+/).some((word) => CHECKS_WITHOUT_RUNNING.test(posix.basename(word)));
  return checks && !isBuild(command) && !runsTests(command);
}

function runsTests(command: string): boolean {
  const words = command
    .split(/[\s"']+/)
    .filter(
      (word) => word && !/^(?:\w+=|(?:!|if|elif|then|else|while|until|do)$)/.test(word) && !/^\d?[<>]/.test(word),
    );
  const names = words.map((word) => posix.basename(word));
  const [program = ''] = names;
  if (SHELL_TOOL.test(program) && program === words[0]) return false;
  if (names.some((name) => /^(?:-DskipTests|--no-run|--collect-only)$/.test(name))) return false;
  if (GOALS.some(([tool, goal]) => tool.test(program) && names.some((name) => goal.test(name)))) return true;
  // The first word that tells decides: `eslint test/` lints, and `make lint test` does both.
  const takesSeveralGoals = /^(?:g?make|just|rake|run-[sp]|npm-run-all|turbo)$/.test(program);
  for (const [at, word] of words.entries()) {
    const name = names[at] ?? '';
    if (CHECKS_WITHOUT_RUNNING.test(name) || (name === 'build' && at > 0 && !words[at - 1]?.startsWith('-'))) {
      if (!takesSeveralGoals) return false;
    } else if (RUNNER.test(name) || (word.startsWith('-') ? word === '--test' : NAMES_TESTS.test(word))) return true;
  }
  return false;
}
