import type { Command } from '../command';

export const COCKPIT_COMMANDS: Command[] = [
  {
    name: 'status',
    summary: 'Show where the project stands and what comes next',
    formats: ['json'],
    load: async () => (await import('./show')).status,
  },
  {
    name: 'open',
    summary: 'Print what a new session needs: status, prompt, parent prompts and rules',
    formats: ['json'],
    load: async () => (await import('./show')).open,
  },
  {
    name: 'check',
    summary: 'Check the cockpit against its files and git',
    options: { ref: { value: 'REV', help: 'Judge this commit instead of the working tree' } },
    formats: ['json', 'markdown', 'sarif'],
    load: async () => (await import('./check')).check,
  },
  {
    name: 'rules',
    summary: 'List the critical rules in force',
    formats: ['json'],
    load: async () => (await import('./show')).rules,
  },
];
