// An ordinary web app. Its Biome has the default style: tabs, double quotes and 80 columns.
import { json, lockOf } from './text.mjs';

const withTabs = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([file, text]) => [file, text.replace(/^ +/gm, (own) => '\t'.repeat(own.length / 2))]),
  );

const manifest = (more = {}) =>
  json({
    name: 'ledger',
    private: true,
    type: 'module',
    scripts: { lint: 'biome check', test: 'vitest run', prepare: 'husky' },
    'lint-staged': { '*.{ts,tsx}': 'biome check --write' },
    dependencies: {
      '@libsql/client': '0.18.0',
      'drizzle-orm': '0.45.4',
      hono: '5.0.6',
      ...more,
      react: '19.3.1',
      'react-dom': '19.3.1',
    },
    devDependencies: {
      '@biomejs/biome': '2.6.12',
      '@testing-library/dom': '10.4.2',
      '@testing-library/jest-dom': '8.0.0',
      '@testing-library/react': '16.3.3',
      'drizzle-kit': '0.31.11',
      husky: '9.1.7',
      jsdom: '31.3.0',
      'lint-staged': '17.7.1',
      vitest: '5.1.2',
    },
  });

const SCHEMA = `import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const expenses = sqliteTable("expenses", {
  id: integer("id").primaryKey(),
  title: text("title").notNull(),
  cents: integer("cents").notNull(),
});
`;

const app = (tables, routes = '') => `import { Hono } from "hono";
import type { Database } from "./db";
import { ${tables} } from "./schema";

export function createApp(db: Database) {
  const app = new Hono();
  app.get("/expenses", async (c) => c.json(await db.select().from(expenses)));
${routes}  return app;
}
`;

const endpointTest = (table, row) => `import { expect, test } from "vitest";
import { createApp } from "../src/app";
import { openDatabase } from "../src/db";
import { ${table} } from "../src/schema";

test("lists the ${table}", async () => {
  const db = await openDatabase();
  const row = ${row};
  await db.insert(${table}).values(row);
  const response = await createApp(db).request("/${table}");
  expect(await response.json()).toEqual([row]);
});
`;

const files = {
  'package.json': manifest(),
  'package-lock.json': lockOf('web'),
  '.gitignore': 'node_modules\n',
  '.husky/pre-commit': 'npx lint-staged\n',
  // It leaves a mark, by which a test sees that husky ran for a commit.
  '.husky/commit-msg': 'git interpret-trailers --in-place --trailer "Hooks: ran" "$1"\n',
  'biome.json': `{
  "vcs": { "enabled": true, "clientKind": "git", "useIgnoreFile": true },
  "files": { "includes": ["**", "!drizzle"] }
}
`,
  'tsconfig.json': json({ compilerOptions: { jsx: 'react-jsx', module: 'preserve', strict: true } }),
  'vitest.config.ts': `import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    setupFiles: ["@testing-library/jest-dom/vitest"],
    // One worker, which loads Drizzle once, and has time on a busy machine.
    isolate: false,
    maxWorkers: 1,
    testTimeout: 60_000,
  },
});
`,
  'drizzle.config.ts': `import { defineConfig } from "drizzle-kit";

export default defineConfig({ dialect: "sqlite", schema: "./src/schema.ts" });
`,
  'src/schema.ts': SCHEMA,
  'src/db.ts': `import { drizzle } from "drizzle-orm/libsql";
import { migrate } from "drizzle-orm/libsql/migrator";

export type Database = Awaited<ReturnType<typeof openDatabase>>;

export async function openDatabase(url = ":memory:") {
  const db = drizzle(url);
  await migrate(db, { migrationsFolder: "drizzle" });
  return db;
}
`,
  'src/app.ts': app('expenses'),
  'src/money.ts': `export function money(cents: number) {
  return (cents / 100).toFixed(2);
}
`,
  'test/expenses.test.ts': endpointTest('expenses', '{ id: 1, title: "Tea", cents: 250 }'),
};

const slices = [
  {
    title: 'Migration',
    must: 'A budget can be stored with its name and its cap.',
    files: {
      'src/schema.ts': `${SCHEMA}
export const budgets = sqliteTable("budgets", {
  id: integer("id").primaryKey(),
  name: text("name").notNull(),
  cap: integer("cap").notNull(),
});
`,
      'test/schema.test.ts': `import { expect, test } from "vitest";
import { openDatabase } from "../src/db";
import { budgets } from "../src/schema";

test("stores a budget", async () => {
  const db = await openDatabase();
  await db.insert(budgets).values({ name: "Food", cap: 900 });
  const rows = await db.select().from(budgets);
  expect(rows).toEqual([{ id: 1, name: "Food", cap: 900 }]);
});
`,
    },
    runs: 'npx drizzle-kit generate --name budgets',
    makes: ['drizzle/0001_budgets.sql', 'drizzle/meta/0001_snapshot.json', 'drizzle/meta/_journal.json'],
  },
  {
    title: 'Endpoint',
    needs: 'Migration',
    must: 'The server lists every budget.',
    files: {
      'src/app.ts': app(
        'budgets, expenses',
        '  app.get("/budgets", async (c) => c.json(await db.select().from(budgets)));\n',
      ),
      'test/budgets.test.ts': endpointTest('budgets', '{ id: 1, name: "Food", cap: 900 }'),
    },
  },
  {
    title: 'Screen',
    needs: 'Endpoint',
    must: 'A page shows a budget with its cap.',
    files: {
      'src/Budget.tsx': `import { money } from "./money";

export function Budget({ name, cap }: { name: string; cap: number }) {
  return (
    <section>
      <h2>{name}</h2>
      <output>{money(cap)}</output>
    </section>
  );
}
`,
      'test/Budget.test.tsx': `// @vitest-environment jsdom
import { render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { Budget } from "../src/Budget";

test("shows a budget", () => {
  render(<Budget name="Food" cap={900} />);
  expect(screen.getByRole("heading")).toHaveTextContent("Food");
  expect(screen.getByRole("status")).toHaveTextContent("9.00");
});
`,
    },
  },
  {
    title: 'Counts',
    must: 'A number of things is worded in the singular or not, as it should be.',
    package: 'pluralize',
    files: {
      'package.json': manifest({ pluralize: '8.0.0' }),
      'src/count.ts': `import pluralize from "pluralize";

export function count(amount: number, noun: string) {
  return pluralize(noun, amount, true);
}
`,
      'test/count.test.ts': `import { expect, test } from "vitest";
import { count } from "../src/count";

test("words a count", () => {
  expect(count(1, "entry")).toBe("1 entry");
  expect(count(2, "entry")).toBe("2 entries");
});
`,
    },
    makes: ['package-lock.json'],
  },
];

export const web = {
  name: 'web',
  tools: ['node'],
  files: withTabs(files),
  prepare: 'npx drizzle-kit generate --name expenses',
  install: 'npm install',
  gates: ['npm run lint', 'npm test'],
  slices: slices.map((slice) => ({ ...slice, files: withTabs(slice.files) })),
  untested: withTabs({ 'src/tip.ts': 'export function tip(cents: number) {\n  return Math.round(cents * 0.15);\n}\n' }),
};
