import { AGENT } from '../jobs/commands';
import type { Command } from '../shell/command';

export const WRITES = {
  'dry-run': { help: 'Show the changes and write nothing' },
  yes: { help: 'Confirm without asking' },
};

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
    options: { ref: { value: 'REV', help: 'Check this commit instead of the working tree' } },
    formats: ['json', 'markdown', 'sarif'],
    load: async () => (await import('./check')).check,
  },
  {
    name: 'rules',
    summary: 'List the critical rules in force',
    formats: ['json'],
    load: async () => (await import('./show')).rules,
  },
  {
    name: 'init',
    summary: 'Create a cockpit in this folder, without overwriting anything',
    options: {
      'agent-file': { value: 'CLAUDE.md|AGENTS.md|none', help: 'The file that tells agents about the cockpit' },
      describe: { help: 'Have an agent draft architecture.md and carte.md from the code, for you to preview' },
      backend: { value: 'ID', help: 'The agent that drafts them' },
      from: { value: 'RUN', help: 'Take the draft of an earlier run, and start no agent' },
      ...WRITES,
    },
    formats: ['json'],
    load: async () => (await import('./create')).init,
  },
  {
    name: 'new',
    args: 'prompt|log SLUG',
    summary: "Start a prompt or a log from the project's template",
    options: WRITES,
    formats: ['json'],
    load: async () => (await import('./create')).create,
  },
  {
    name: 'plan',
    args: 'GOAL',
    summary: 'Have an agent turn a goal into slices, for you to edit and queue',
    options: {
      from: { value: 'FILE|RUN', help: 'Queue an earlier plan or a Markdown task list, and start no agent' },
      reviewer: { value: 'ID|off', help: 'Who gives a second opinion on the plan' },
      ...Object.fromEntries(Object.entries(AGENT).filter(([name]) => name !== 'judge')),
    },
    formats: ['json'],
    load: async () => (await import('./plan')).plan,
  },
  {
    name: 'close',
    summary: 'Close the session: commit the work, write the log, update the cockpit and check it',
    options: {
      shipped: { help: 'The session finished its slice' },
      unfinished: { help: 'The session did not finish its slice, which stays open' },
      'other-work': { help: 'The session was not about a slice' },
      prompt: {
        value: 'PROMPT',
        help: "The session's slice. The default is the slice that an agent built, or else the next one",
      },
      message: { value: 'TEXT', help: 'The commit message' },
      leave: { value: 'PATH', repeats: true, help: 'Keep this file or folder out of the commit' },
      draft: { help: 'Print a pre-filled draft to edit, and stop' },
      agent: { help: 'With --draft: have an agent write the prose and the next prompt' },
      backend: { value: 'ID', help: 'With --draft: the agent that writes them' },
      override: { value: 'REASON', help: 'Close even if a gate fails or a review objects. The log records the reason' },
      from: { value: 'FILE', help: 'Take the prose and the next prompt from a draft (- for standard input)' },
      push: { help: 'Push afterwards, if the check has no failure' },
      ...WRITES,
    },
    formats: ['json'],
    load: async () => (await import('./close')).close,
  },
  {
    name: 'sync',
    summary: 'Repair the cockpit from its prompts, its logs and git, as after a merge',
    options: WRITES,
    formats: ['json'],
    load: async () => (await import('./sync')).sync,
  },
  {
    name: 'install-hook',
    summary: 'Check the cockpit of every commit that is pushed',
    options: WRITES,
    formats: ['json'],
    load: async () => (await import('./create')).installHook,
  },
];
