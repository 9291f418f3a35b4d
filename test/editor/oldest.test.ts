import { OLDEST } from './install.mjs';
import { mainJourney } from './main-journey';

mainJourney(OLDEST);
