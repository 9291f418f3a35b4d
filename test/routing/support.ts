import { loadConfig } from '../../src/routing/config';
import { folder } from '../support/sandbox';

export const configFile = (content) => folder({ 'config.toml': content }).at('config.toml');
export const configOf = (content) => loadConfig({ HARNESS_SUBAGENT_CONFIG: configFile(content) });
