export { registerEverything as activate } from './editor/register';
