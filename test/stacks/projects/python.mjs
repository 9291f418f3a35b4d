// A packaged project with its code under src/, so the tests find it only through the editable install.
import { pythonIndex } from '../registries.mjs';

const pytest = (module, call, expected) => ({
  [`tests/test_${module}.py`]: `from shop.${module} import ${module}


def test_${module}():
    assert ${call} == ${expected}
`,
});

const project = (version) => `[project]
name = "shop"
version = "1.0.0"
requires-python = ">=3.10"
dependencies = ["tinycents==${version}"]

[dependency-groups]
dev = ["pytest"]
`;

const code = {
  '.gitignore': '.venv\n__pycache__\n',
  'src/shop/__init__.py': '',
  'src/shop/price.py': 'import tinycents\n\n\ndef price(cents):\n    return tinycents.dollars(cents)\n',
  ...pytest('price', 'price(250)', '"2 dollars"'),
};

const total = {
  title: 'Total',
  must: 'Prices can be added up.',
  files: {
    'src/shop/total.py': 'def total(prices):\n    return sum(prices)\n',
    ...pytest('total', 'total([1, 2])', '3'),
  },
};

const abroad = (manifest, lockfile) => ({
  title: 'Abroad',
  must: 'A price can be given in euros.',
  package: 'tinycents',
  files: {
    'pyproject.toml': manifest,
    'src/shop/abroad.py': 'import tinycents\n\n\ndef abroad(cents):\n    return tinycents.euros(cents)\n',
    ...pytest('abroad', 'abroad(250)', '"2 euros"'),
  },
  makes: [lockfile],
});

const untested = { 'src/shop/tip.py': 'def tip(cents):\n    return round(cents * 0.15)\n' };

export function uv(url) {
  const manifest = (version) => `${project(version)}
[build-system]
requires = ["uv_build>=0.12,<0.13"]
build-backend = "uv_build"
`;
  return {
    name: 'uv',
    tools: ['uv'],
    registry: pythonIndex,
    home: { '.config/uv/uv.toml': `python-downloads = "never"\n\n[[index]]\nurl = "${url}/simple"\ndefault = true\n` },
    files: { ...code, 'pyproject.toml': manifest('1.0.0') },
    install: 'uv sync',
    gates: ['uv run pytest'],
    slices: [total, abroad(manifest('1.1.0'), 'uv.lock')],
    untested,
  };
}

export function poetry(url) {
  const manifest = (version) => `${project(version)}
[[tool.poetry.source]]
name = "ours"
url = "${url}/simple"

[build-system]
requires = ["poetry-core>=2"]
build-backend = "poetry.core.masonry.api"
`;
  return {
    name: 'poetry',
    tools: ['poetry'],
    registry: pythonIndex,
    files: { ...code, 'pyproject.toml': manifest('1.0.0') },
    install: 'poetry install',
    // By default its environment is in the home folder.
    packagesAt: 'poetry env info --path',
    gates: ['poetry run pytest'],
    slices: [abroad(manifest('1.1.0'), 'poetry.lock')],
    untested,
  };
}
