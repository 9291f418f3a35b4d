import { posix } from 'node:path';
import { isDocsStyleOrCopy, isTest } from '../../model/file-kinds';

/** A `manifest` mixes test settings with what the code needs. */
export type Side = 'test' | 'test-settings' | 'manifest' | 'prose' | 'code';

const TEST_SETTINGS =
  /^(?:(?:vitest|jest|playwright|karma|cypress|ava|wdio|web-test-runner)(?:[.-][\w-]+)*\.(?:conf|config|workspace|projects)(?:\.[\w-]+)+|\.(?:mocharc|nycrc|c8rc|taprc)(?:\.\w+)?|tsconfig\.(?:test|spec|jest|vitest)\.json|\.?pytest\.(?:ini|toml)|\.coveragerc|noxfile\.py|\.rspec|phpunit(?:\.dist)?\.xml(?:\.dist)?|nextest\.toml|[\w.-]+\.runsettings|\.env\.test)$/;
const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|(?:GNUm|M|m)akefile)$/;
const TEST_SUPPORT =
  /(?:^|\/)(?:__(?:mocks|snapshots|fixtures)__|testdata|test[_-](?:data|utils?|helpers?|support|fixtures)|testutils?|(?:unit|integration|e2e)[_-]tests?|cypress|[\w.]+\.(?:Unit|Integration)?Tests|Tests)\/|^(?:fixtures|mocks)\/|(?:^|\/)(?:conftest\.py|tests?\.(?:[cm]?[jt]s|py|rs|sh)|test-[^/]+\.[cm]?[jt]s|(?:jest|vitest)[.-]setup\.\w+|setupTests\.\w+|(?:expected|golden)[\w.-]*\.(?:json|ya?ml|txt|csv|out))$|\.(?:snap|golden|bats|(?:cy|test-d|e2e)\.[jt]sx?)$/;
/** Text files that a build reads. */
const BUILD_TEXT = /(?:^|\/)(?:(?:requirements|constraints)[\w.-]*|requirements\/[^/]+|CMakeLists)\.txt$/;

/** Which side of an experiment a file belongs to, going by its path. */
export function sideOf(path: string): Side {
  const name = posix.basename(path);
  if (TEST_SETTINGS.test(name)) return 'test-settings';
  if (isTest(path) || TEST_SUPPORT.test(path)) return 'test';
  if (MANIFEST.test(name)) return 'manifest';
  return isDocsStyleOrCopy(path) && !BUILD_TEXT.test(path) ? 'prose' : 'code';
}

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
  return `${command}\n${scripts}`.split(/[;&|()\n]+/).some(runsTests);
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
