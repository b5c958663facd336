/** The config alone. `setup.ts` also looks for the agents, which takes longer than `cloop status` may. */
export { environmentValues, loadConfig } from '../../state/store/config.ts';
