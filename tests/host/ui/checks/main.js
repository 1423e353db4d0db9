// Lets a test run one check. A check that is a generator yields kubectl command lines for the test to run.
import * as api from '../kubetend/index.js';
import * as commands from './commands.js';
import * as events from './events.js';
import * as panel from './panel.js';
import * as protocol from './protocol.js';
import * as streams from './streams.js';

const modules = { commands, events, panel, protocol, streams };
let running;

async function* run(module, name, given) {
  const check = modules[module][name]({ ...given, api });
  if (check.next) yield* check;
  else await check;
}

window.begin = (module, name, given) => {
  running = run(module, name, given);
};

window.proceed = () =>
  running.next().then(
    ({ value }) => ({ kubectl: value }),
    (error) => ({ failed: `${error?.message ?? error}\n${error?.stack}` }),
  );
