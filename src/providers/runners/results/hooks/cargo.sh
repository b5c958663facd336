# A shim for cargo. It makes `cargo test` run every target and name every test.
command=''
for arg; do
  case $arg in
    --no-run | --list | -h | --help) exec cargo "$@" ;;
    +* | -*) ;;
    *) command=${command:-$arg} ;;
  esac
done
case $command in test | t) ;; *) exec cargo "$@" ;; esac

place=before
for arg; do
  shift
  case $place:$arg in
    *:-q | *:--quiet | cargo:--no-fail-fast) ;;
    "before:$command") set -- "$@" "$arg" --no-fail-fast; place=cargo ;;
    cargo:--) set -- "$@" "$arg"; place=harness ;;
    *) set -- "$@" "$arg" ;;
  esac
done
capture cargo cat cargo "$@"
