import { type Fields, stringsOf } from '../model/unknown';
import type { LaunchRequest, OwnSettings, PathRule, Place } from './backend';
import { forbiddenCommands, ownFile, ownSandboxNeeds, pathsOn } from './launch';
import { denier, pathRules } from './path-rules';
import { type Layer, lastText, layersIn, mergedTable, projectLayers, valueAt } from './settings-files';

const NAMES = ['.factory/settings.json', '.factory/settings.local.json'];

export function droidSettings(place: Place): OwnSettings {
  const layers = allLayers(place);
  return {
    model: lastText(layers, 'sessionDefaultSettings.model') ?? lastText(layers, 'model'),
    deniedBy: denier(place, sandboxRules(place, 'denyRead')),
    managed: managedLayers(place).map(({ file }) => file),
    needs: ownSandboxNeeds(place, isSandboxed(layers)),
  };
}

/** The refusals for a run's own settings file: ours, the user's, and those that only another checkout holds. */
export function droidRefusals(request: LaunchRequest): Fields {
  const layers = allLayers(request);
  const listed = (key: string) => layers.flatMap(({ fields }) => stringsOf(valueAt(fields, key)));
  const paths = (list: string) =>
    sandboxRules(request, list).map(({ base, glob }) => pathsOn(request.platform).join(base, glob));
  const user = userLayers(request);
  const own = mergedTable(user, 'sandbox.filesystem');
  const filesystem = {
    ...own,
    denyRead: paths('denyRead'),
    denyWrite: paths('denyWrite'),
    allowWrite: [...stringsOf(own.allowWrite), request.exchange],
  };
  return {
    commandBlocklist: [...new Set([...listed('commandBlocklist'), ...forbiddenCommands(request)])],
    ...(listed('commandDenylist').length > 0 && { commandDenylist: listed('commandDenylist') }),
    ...(isSandboxed(layers) && { sandbox: { ...mergedTable(user, 'sandbox'), enabled: true, filesystem } }),
  };
}

function userLayers(place: Place): Layer[] {
  return layersIn(...NAMES.map((name) => ownFile(place, 'FACTORY_HOME_OVERRIDE', '', name)));
}

function managedLayers({ platform }: Place): Layer[] {
  const folders: Record<string, string> = {
    darwin: '/Library/Application Support/Factory',
    win32: 'C:\\Program Files\\Factory',
  };
  return layersIn(pathsOn(platform).join(folders[platform] ?? '/etc/factory', 'settings.json'));
}

function allLayers(place: Place): Layer[] {
  return [...userLayers(place), ...projectLayers(place, ...NAMES), ...managedLayers(place)];
}

function isSandboxed(layers: Layer[]): boolean {
  return layers.some(({ fields }) => valueAt(fields, 'sandbox.enabled') === true);
}

/** Droid's rules about files count only while its sandbox is on. */
function sandboxRules(place: Place, list: string): PathRule[] {
  const layers = allLayers(place);
  return (isSandboxed(layers) ? layers : []).flatMap((layer) =>
    stringsOf(valueAt(layer.fields, `sandbox.filesystem.${list}`)).flatMap((glob) => pathRules(place, layer, glob)),
  );
}
