import { COCKPIT_COMMANDS } from './cockpit/commands';
import type { Command } from './command';
import { JOB_COMMANDS } from './jobs/commands';
import { TOOL_COMMANDS } from './tools/commands';

export const COMMANDS: Command[] = [...JOB_COMMANDS, ...COCKPIT_COMMANDS, ...TOOL_COMMANDS];
