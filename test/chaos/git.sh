#!/bin/sh
# Stands in for git on cloop's PATH. It notes each call in ~/calls as "PHASE COMMAND", and strikes at the call that
# ~/trap names as "before|after|full PHASE COMMAND": it kills the host before or after the call, or fills the disk.
PATH=${PATH#*:}

project=$HOME/../project

skip=
for command; do
  if [ "$skip" ]; then skip=; elif [ "$command" = -c ]; then skip=1; else break; fi
done

# "commit" lasts from a landing's intent to its result, and "follow" until the user's branch has caught up.
phase=work
read -r users <"$project/.git/refs/heads/main"
for branch in "$project"/.git/refs/heads/cloop/*; do
  { read -r runs <"$branch"; } 2>/dev/null && [ "$runs" != "$users" ] && phase=follow
done
grep -qs '"landing": *{' "$project/.cloop/project.json" && phase=commit
echo "$phase $command" 2>/dev/null >>"$HOME/calls"

{ read -r when point <"$HOME/trap"; } 2>/dev/null
[ "$point" = "$phase $command" ] || exec git "$@"
# The call may be the last of a dead host, or come from a command that holds the lock for one edit.
host=$(sed -n 's/.*"pid":\([0-9]*\).*"socket":".*/\1/p' "$HOME"/.cloop/projects/*/lock/* 2>/dev/null)
ps -o stat= -p "$host" 2>/dev/null | grep -qv Z && mv "$HOME/trap" "$HOME/trap.taken" 2>/dev/null || exec git "$@"

if [ "$when" = full ]; then
  cat /dev/zero 2>/dev/null >"${CHAOS_BALLAST:?}"
  exec git "$@"
fi
[ "$when" = after ] && git "$@"
kill -9 "$host" && : >"$HOME/trap.sprung"
exit 1
