import { spawnSync } from 'node:child_process';

/** Each Debian package, with a command that works once it is installed. */
const PACKAGES = {
  bubblewrap: 'bwrap --version',
  cargo: 'cargo --version',
  chromium: 'chromium --version',
  'golang-go': 'go version',
  make: 'make --version',
  'python3-pip': 'python3 -c "import pip"',
  'python3-pytest': 'python3 -c "import pytest"',
  'python3-setuptools': 'python3 -c "import setuptools"',
  'python3-venv': 'python3 -c "import venv"',
  'python3-wheel': 'python3 -c "import wheel"',
};

/** What to install, if anything. The tests have an empty home and the system's PATH, so rustup or pyenv will not do. */
export function missingToolchains() {
  if (process.platform !== 'linux') return 'it needs Linux';
  const works = (command) => spawnSync(command, { shell: true, env: { PATH: '/usr/bin:/bin' } }).status === 0;
  const absent = Object.keys(PACKAGES).filter((name) => !works(PACKAGES[name]));
  return absent.length > 0 ? `install the system's ${absent.join(', ')}` : undefined;
}
