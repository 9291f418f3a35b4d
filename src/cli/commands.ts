import { COCKPIT_COMMANDS } from './cockpit/commands';
import type { Command } from './command';

export const COMMANDS: Command[] = [...COCKPIT_COMMANDS];
