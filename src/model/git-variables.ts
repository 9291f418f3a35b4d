/** Git exports these to a hook. Inherited, they point every git command at that repository, whatever its folder. */
export const REPOSITORY_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_PREFIX',
  'GIT_COMMON_DIR',
  'GIT_OBJECT_DIRECTORY',
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_QUARANTINE_PATH',
  'GIT_GRAFT_FILE',
  'GIT_SHALLOW_FILE',
  // `git --literal-pathspecs commit` hands its option down this way.
  'GIT_LITERAL_PATHSPECS',
  'GIT_GLOB_PATHSPECS',
  'GIT_NOGLOB_PATHSPECS',
  'GIT_ICASE_PATHSPECS',
];

/** Spread over an environment, this takes them out. */
export const NO_REPOSITORY: Record<string, undefined> = Object.fromEntries(
  REPOSITORY_VARIABLES.map((name) => [name, undefined]),
);
