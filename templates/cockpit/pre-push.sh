# Harness Cockpit checks {{name}}/ in each pushed commit.
cockpit_refs=$(cat)
printf '%s\n' "$cockpit_refs" | (
  for cockpit in "${XDG_STATE_HOME:-}/harness-cockpit/bin/cockpit" "${HOME:-}/.local/state/harness-cockpit/bin/cockpit" cockpit; do
    [ -x "$cockpit" ] && break
  done
  while read -r _ commit ref _; do
    case "$commit" in *[!0]*) ;; *) continue ;; esac
    if ! git cat-file -e "$commit":{{folder}} 2>/dev/null; then
      echo "cockpit: $ref holds no cockpit, so it is not checked." >&2
    elif ! (cd {{project}} && "$cockpit" check --ref "$commit" </dev/null >&2); then
      echo "cockpit: the push of $ref is stopped, because its check failed or could not run. To push anyway: git push --no-verify" >&2
      exit 1
    fi
  done
) || exit 1
# The rest of this hook reads the same input.
[ -z "$cockpit_refs" ] || exec <<COCKPIT_REFS
$cockpit_refs
COCKPIT_REFS
# End of Harness Cockpit's check.
