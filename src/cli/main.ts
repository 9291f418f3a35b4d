import { codeOf } from '../model/errors';
import { dispatch } from './dispatch';

// A reader that has seen enough, such as `head`, is no failure of ours.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

// Setting the code, rather than exiting, lets a pipe drain first.
void dispatch(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
