# Ends a host's process trees when that host dies. It finds them by the same rule as members.ts. Arguments: the name of
# the host's marker variable, the file to create once every process is gone, and "proc" or "ps". Each line of input
# lists the current leaders as pid=identity. The line "closed" dismisses the guard.
marker=$1 ended=$2 source=$3 known=

trap '' HUP INT TERM
while read -r line; do
  [ "$line" = closed ] && exit
  known=$line
done

# Prints "pid parent group identity" for each live process, and "pid" alone for each marked one.
table() {
  if [ "$source" = proc ]; then
    cat /proc/[0-9]*/stat | awk '{ pid = $1; sub(/.*\) /, ""); if ($1 !~ /[ZX]/) print pid, $2, $3, $20 }'
    grep -l "$marker=" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps axeww -o pid= -o ppid= -o pgid= -o stat= -o lstart= -o command= | awk -v marker="$marker" '
      $4 !~ /^Z/ { print $1, $2, $3, $5 "_" $6 "_" $7 "_" $8 "_" $9; if (index($0, marker "=")) print $1 }'
  fi
}

# Prints pid=identity for each member.
members() {
  table | awk -v known="$known" '
    NF == 1 { root[$1] = 1 }
    NF == 4 { parent[$1] = $2; group[$1] = $3; identity[$1] = $4 }
    END {
      for (n = split(known, leaders, " "); n > 0; n--) {
        split(leaders[n], part, /[=@]/)
        if (!(part[1] in identity) || identity[part[1]] == part[2]) root[part[1]] = 1
      }
      do {
        grew = 0
        for (pid in identity) {
          if (pid in member || !(pid in root || parent[pid] in root || group[pid] in root)) continue
          member[pid] = root[pid] = grew = 1
          printf "%s=%s ", pid, identity[pid]
        }
      } while (grew)
    }'
}

send() {
  for member in $found; do kill -s "$1" "${member%%=*}"; done
}

# One scan can miss a process in the middle of a fork or an exec, so an empty result is checked again.
look() {
  found=$(members) && [ -n "$found" ] || found=$(members) || exit
  known="$leaders $found"
}

leaders=$known round=0
look
send TERM
send CONT
while [ -n "$found" ]; do
  round=$((round + 1))
  [ "$round" -gt 70 ] && exit
  sleep 0.1
  look
  [ "$round" -ge 16 ] && send KILL
done
: >"$ended"
