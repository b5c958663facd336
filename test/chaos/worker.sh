# Does task $id in stages, and reports to ~/violations what it should never have met.
PATH=${PATH#*:}
violation() { echo "task $id: $1" >>"$HOME/violations"; }

: >"$HOME/workers/$id.$$"
for other in "$HOME/workers/$id".*; do
  pid=${other##*.}
  [ "$pid" != $$ ] && ps -o args= -p "$pid" | grep -qF "$HOME/worker" && violation "two workers at once"
done
[ "$(git log --branches --format=%h --grep="^Cloop-Task: $id\$")" ] && violation "started again after it had landed"

# A tool in a session of its own, and a worker that only SIGKILL ends.
[ $((id % 3)) = 0 ] && { perl -e 'use POSIX; setsid(); sleep 600' & }
[ "$id" = 5 ] && trap '' HUP TERM INT

# Each worker adds a line of its own, which has to be in the branch at the end.
echo "$id.$$" >>"$id.log" && echo "$id.$$" >>"$HOME/written" || exit
sleep 0.3
perl -pe "s/^open $id\$/done $id/" shared.txt >"$HOME/shared.$$" && mv "$HOME/shared.$$" shared.txt || exit
case $id in
  4 | 8) git add -A && git commit -qm "A worker's own commit" ;;
  7) git checkout -q HEAD -- unstaged.txt staged.txt ;;
esac
sleep 0.1
echo "task $id" >"$id.txt"
case $CLOOP_TASK_TITLE in edit-*) echo "$CLOOP_TASK_TITLE" >"added-$id.txt" ;; esac
