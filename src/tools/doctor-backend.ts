import type { Backend, OwnSettings } from '../backends/backend';
import { type Probe, probeBackend } from '../backends/probe';
import type { Context } from '../jobs/setup/context';
import { locate } from '../jobs/setup/programs';
import { adviceFor } from '../model/errors';
import { isToken } from '../routing/config';
import { limitedUntil } from '../runs/limits';
import { askedFrom, placeOf } from '../runs/place';

export interface BackendHealth
  extends Probe,
    Pick<Backend, 'id' | 'name' | 'description' | 'install' | 'readOnly' | 'untested' | 'noResume'> {
  /** Absent when it is not installed. */
  path?: string;
  /** Where one that is not installed was looked for. */
  lookedIn?: string[];
  howToLogIn: string;
  howToUpdate: string;
  /** `too-old` rejects our flags. `older` has not been tried, being older than the version that the tests run. */
  age?: 'too-old' | 'older';
  testedVersion?: string;
  limitedUntil?: string;
  /** What a run that names no model uses. Absent when the CLI chooses. */
  model?: string;
  modelFrom?: 'config' | 'own-settings' | 'default';
  provider?: string;
  /** The files of an administrator that are in force. */
  managed: string[];
  notes: string[];
  /** Why it would be refused here. */
  refused?: string;
  caution?: string;
}

export async function healthOf(backend: Backend, context: Context): Promise<BackendHealth> {
  const { id, name, description, install, readOnly, untested, noResume, login, versions } = backend;
  const known = {
    id,
    name,
    description,
    install,
    readOnly,
    untested,
    noResume,
    howToLogIn: login,
    howToUpdate: backend.update ?? install,
  };
  const located = locate(backend, context);
  if (!located.found)
    return { ...known, lookedIn: located.lookedIn, login: 'unknown', models: [], missing: [], managed: [], notes: [] };

  const { own, refused } = examineSettings(backend, context);
  const probe = await probeBackend(backend, located, context.env, own?.needs);
  const { model, modelFrom } = modelInUse(backend, context, own);
  return {
    ...known,
    ...probe,
    path: located.path,
    age: ageOf(probe.version, backend),
    testedVersion: versions?.tested,
    limitedUntil: limitedUntil(context.env, id, model),
    model,
    modelFrom,
    provider: own?.provider,
    managed: own?.managed ?? [],
    notes: own?.notes ?? [],
    refused,
    caution: backend.caution?.text,
  };
}

/** Reads its settings, and plans a review with them that is never started. */
function examineSettings(backend: Backend, context: Context): { own?: OwnSettings; refused?: string } {
  const place = placeOf(context, askedFrom(context));
  let own: OwnSettings | undefined;
  try {
    own = backend.settings(place);
    const unused = context.store.folder;
    backend.launch({
      ...place,
      ...{ exchange: unused, scratch: unused, newSessionId: 'doctor', commands: [], images: [] },
      ...{ writes: false, web: false, network: false, permissions: context.config.settings.permissions },
      model: modelInUse(backend, context, own).model,
    });
    return { own };
  } catch (error) {
    return { own, refused: adviceFor(error, context.wording) };
  }
}

export function modelInUse(
  backend: Backend,
  { config }: Pick<Context, 'config'>,
  own?: OwnSettings,
): Pick<BackendHealth, 'model' | 'modelFrom'> {
  const configured = config.models[backend.id];
  if (isToken(configured)) return { model: configured, modelFrom: 'config' };
  if (own?.model) return { model: own.model, modelFrom: 'own-settings' };
  return backend.defaults.model && !own?.provider ? { model: backend.defaults.model, modelFrom: 'default' } : {};
}

function ageOf(version: string | undefined, { versions }: Backend): BackendHealth['age'] {
  if (!version || !versions) return undefined;
  const against = (other: string) => version.localeCompare(other, 'en', { numeric: true });
  if (versions.tooOld && against(versions.tooOld) <= 0) return 'too-old';
  return against(versions.tested) < 0 ? 'older' : undefined;
}

/** What keeps an installed backend from running, each with its next step. */
export function faultsOf({
  name,
  path,
  version,
  age,
  howToUpdate,
  login,
  howToLogIn,
  missing,
  refused,
}: BackendHealth): string[] {
  return [
    ...(version ? [] : [`${name} did not report its version. Run "${path} --version" to see why.`]),
    ...(age === 'too-old'
      ? [`${name} ${version} is too old: it rejects the flags that we start it with. To update it: ${howToUpdate}`]
      : []),
    ...(login === 'no' ? [`${name} is logged out. To log in: ${howToLogIn}`] : []),
    // An old version has no such test to pass.
    ...(age === 'too-old' ? [] : missing.map((need) => `${name}'s sandbox needs ${need}`)),
    ...(refused ? [refused] : []),
  ];
}
