import { CockpitError } from '../../model/errors';
import type { Command } from '../shell/command';

export const TOOL_COMMANDS: Command[] = [
  {
    name: 'doctor',
    summary: 'Show the installed agents, the config in use, and which backend each role would get',
    details: 'It calls no model unless you ask for a trial, and exits 1 when it finds a problem.',
    options: {
      trial: { help: 'Have each installed backend review one line in a scratch repository' },
      backend: { value: 'ID', repeats: true, help: 'With --trial: try only this one' },
      report: { help: 'Print a report to paste into a bug, with no paths, code or keys' },
      yes: { help: 'With --trial: also try a backend that is at its usage limit' },
    },
    formats: ['json', 'markdown'],
    load: async () => (await import('./handlers')).doctor,
  },
  {
    name: 'scorecard',
    summary: "Show each backend's runs, time, tokens, cost and accepted findings in this project",
    formats: ['json', 'markdown'],
    load: async () => (await import('./handlers')).showScorecard,
  },
  {
    name: 'install-skill',
    summary: 'Teach your agents when and how to call cockpit',
    options: {
      project: { help: 'Install it in this repository instead of your home folder' },
      'dry-run': { help: 'Show the skill and where it would go, and write nothing' },
      yes: { help: 'Register the MCP server, and replace a copy that you edited, keeping yours beside it' },
    },
    formats: ['json'],
    load: async () => (await import('./handlers')).skill,
  },
  {
    name: 'mcp',
    summary: 'Serve second opinions, rulings and the queue to an agent, as an MCP server on stdio',
    details: 'Your agent starts it. "cockpit install-skill" registers it.',
    options: { caller: { value: 'ID', help: 'The agent that starts the server, if we do not recognise it' } },
    // It is a front end of its own, to which the bundle's entry hands every well-formed call.
    load: () => Promise.reject(new CockpitError('usage', 'Start it as "cockpit mcp".')),
  },
];
