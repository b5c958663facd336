# Ends every process whose environment holds $1: SIGTERM first, then SIGKILL after two seconds.
end_marked() {
  tries=0
  while files=$(grep -lsF "$1" /proc/[0-9]*/environ); [ -n "$files" ] && [ $tries -lt 40 ]; do
    for file in $files; do
      pid=${file#/proc/}
      if [ $tries = 0 ]; then kill -TERM "${pid%/*}"; elif [ $tries -ge 20 ]; then kill -KILL "${pid%/*}"; fi 2>/dev/null
    done
    tries=$((tries + 1))
    sleep 0.1
  done
}
