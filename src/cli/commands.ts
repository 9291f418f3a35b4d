import { COCKPIT_COMMANDS } from './cockpit/commands';
import { JOB_COMMANDS } from './jobs/commands';
import { QUEUE_COMMAND } from './queue/commands';
import type { Command } from './shell/command';
import { TOOL_COMMANDS } from './tools/commands';

export const COMMANDS: Command[] = [...JOB_COMMANDS, ...COCKPIT_COMMANDS, QUEUE_COMMAND, ...TOOL_COMMANDS];
