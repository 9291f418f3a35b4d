import { COCKPIT_COMMANDS } from './cockpit/commands';
import type { Command } from './command';
import { JOB_COMMANDS } from './jobs/commands';

export const COMMANDS: Command[] = [...JOB_COMMANDS, ...COCKPIT_COMMANDS];
