// What a registry of each language serves, as { path: content }. Each has the package `tinycents`, whose 1.1.0 adds
// `euros`, so a test of that passes only on the upgraded package.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { binOf } from './tools.mjs';

const RELEASES = Object.entries({ '1.0.0': ['dollars'], '1.1.0': ['dollars', 'euros'] });
const sha256 = (bytes, encoding = 'hex') => createHash('sha256').update(bytes).digest(encoding);

export function pythonIndex() {
  const ours = RELEASES.map(([version, units]) =>
    wheel(`tinycents-${version}`, {
      'tinycents.py': units.map((unit) => `def ${unit}(cents):\n    return f"{cents // 100} ${unit}"\n`).join('\n\n'),
      [`tinycents-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: tinycents\nVersion: ${version}\n`,
    }),
  );
  const served = {};
  for (const { name, bytes } of [...ours, ...pytestWheels()]) {
    const page = `/simple/${name.split('-')[0].replaceAll('_', '-')}/`;
    served[page] = `${served[page] ?? ''}<a href="/files/${name}#sha256=${sha256(bytes)}">${name}</a>\n`;
    served[`/files/${name}`] = bytes;
  }
  return served;
}

/** The real pytest and what it needs on any Python and system, packed again from conda-forge's install. */
function pytestWheels() {
  const site = path.join(binOf('pytest'), '../lib/python3.12/site-packages');
  const needed = /^(?:pytest|pluggy|iniconfig|packaging|pygments|colorama|tomli|exceptiongroup|typing_extensions)-/;
  return fs
    .readdirSync(site)
    .filter((info) => needed.test(info) && info.endsWith('.dist-info'))
    .map((info) => {
      const files = fs
        .readFileSync(path.join(site, info, 'RECORD'), 'utf8')
        .match(/^[^,\r\n]+/gm)
        .filter((file) => !/^\.\.|\.pyc$|-info\/(?:RECORD|INSTALLER|REQUESTED|direct_url\.json)$/.test(file));
      const contents = files.map((file) => [file, fs.readFileSync(path.join(site, file))]);
      return wheel(path.basename(info, '.dist-info'), Object.fromEntries(contents));
    });
}

function wheel(release, contents) {
  const info = `${release}.dist-info`;
  const files = { ...contents, [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' };
  const record = Object.entries(files).map(
    ([file, content]) => `${file},sha256=${sha256(content, 'base64url')},${Buffer.byteLength(content)}\n`,
  );
  const bytes = archive('zip', { ...files, [`${info}/RECORD`]: `${record.join('')}${info}/RECORD,,\n` });
  return { name: `${release}-py3-none-any.whl`, bytes };
}

export function goProxy() {
  const module = 'example.com/tinycents';
  const manifest = `module ${module}\n\ngo 1.21\n`;
  const served = { [`/${module}/@v/list`]: RELEASES.map(([version]) => `v${version}\n`).join('') };
  for (const [version, units] of RELEASES) {
    const code = units.map(
      (unit) =>
        `func ${unit[0].toUpperCase()}${unit.slice(1)}(cents int) string { return fmt.Sprint(cents/100, " ${unit}") }\n`,
    );
    const at = `/${module}/@v/v${version}`;
    served[`${at}.info`] = JSON.stringify({ Version: `v${version}` });
    served[`${at}.mod`] = manifest;
    served[`${at}.zip`] = archive('zip', {
      [`${module}@v${version}/go.mod`]: manifest,
      [`${module}@v${version}/tinycents.go`]: `package tinycents\n\nimport "fmt"\n\n${code.join('')}`,
    });
  }
  return served;
}

export function cargoRegistry(url) {
  const served = { '/config.json': JSON.stringify({ dl: `${url}/crates` }), '/ti/ny/tinycents': '' };
  for (const [vers, units] of RELEASES) {
    const code = units.map((unit) => `pub fn ${unit}(cents: u32) -> String { format!("{} ${unit}", cents / 100) }\n`);
    const crate = archive('tar', {
      [`tinycents-${vers}/Cargo.toml`]: `[package]\nname = "tinycents"\nversion = "${vers}"\nedition = "2021"\n`,
      [`tinycents-${vers}/src/lib.rs`]: code.join(''),
    });
    served[`/crates/tinycents/${vers}/download`] = crate;
    const entry = { name: 'tinycents', vers, deps: [], features: {}, cksum: sha256(crate), yanked: false };
    served['/ti/ny/tinycents'] += `${JSON.stringify(entry)}\n`;
  }
  return served;
}

// Node writes neither format.
const ARCHIVER = `
import base64, io, json, sys, tarfile, zipfile
files = {name: base64.b64decode(content) for name, content in json.load(sys.stdin).items()}
out = io.BytesIO()
if sys.argv[1] == "zip":
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
else:
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
sys.stdout.buffer.write(out.getvalue())
`;

function archive(format, files) {
  const encoded = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString('base64')]);
  return execFileSync(path.join(binOf('pytest'), 'python3'), ['-c', ARCHIVER, format], {
    input: JSON.stringify(Object.fromEntries(encoded)),
    maxBuffer: 1e9,
  });
}
