# Shared by all shims, which set $folder first. The last line takes the shims off PATH.

# Takes every "$2" out of the variable named $1, whose parts are joined by $3.
remove() {
  eval "value=\${$1-}"
  case $value in *"$2"*) ;; *) return 0 ;; esac
  for part in "$2$3" "$3$2" "$2"; do
    while :; do
      case $value in *"$part"*) value=${value%%"$part"*}${value#*"$part"} ;; *) break ;; esac
    done
  done
  if [ -n "$value" ]; then export "$1=$value"; else unset "$1"; fi
}

# Like tee, but stops at $mark instead of EOF: a process that a test leaves behind may hold the pipe open for ever.
copy() {
  while IFS= read -r line; do
    case $line in
      *"$mark")
        printf %s "${line%"$mark"}" >&4
        printf %s "${line%"$mark"}"
        break ;;
    esac
    printf '%s\n' "$line" >&4
    printf '%s\n' "$line"
  done 4>"$1"
}

# Runs a command, keeps its output and exits with its code. $1 names the runner, and $2 filters what is shown of stdout.
capture() {
  log=$folder/runs/$$.$1 show=$2 mark="end of output $$ $folder"
  shift 2
  unhook
  printf '%s\n' "$PWD" "$*" >"$log"
  {
    {
      "$@" 3>&-
      echo $? >"$log.code"
      printf '%s\n' "$mark" >&2
      printf '%s\n' "$mark"
    } 2>&1 >&3 | copy "$log.err" >&2
  } 3>&1 | copy "$log.out" | $show
  read -r code <"$log.code"
  exit "${code:-1}"
}

remove PATH "$folder/bin" :
