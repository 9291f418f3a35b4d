import { CURRENT } from './install.mjs';
import { mainJourney } from './main-journey';

mainJourney(CURRENT);
