# A shim for go. It adds -v to `go test`, and hides the extra output from the user.
[ "${1-}" = test ] || exec go "$@"
shift
verbose='' packages='' is_value=''
case " ${GOFLAGS-} " in *' -v '* | *' -json '*) verbose=1 ;; esac
for arg; do
  if [ -n "$is_value" ]; then is_value=''; continue; fi
  case $arg in --?*) arg=${arg#-} ;; esac
  case $arg in
    -args) break ;;
    -c | -n | -h | -help | -C | -C=* | -list* | -bench | -bench=* | -fuzz* | -v=false) exec go test "$@" ;;
    -v | -v=true | -test.v | -json | -json=true) verbose=1 ;;
    -*=*) ;;
    -run | -skip | -count | -timeout | -tags | -p | -parallel | -cpu | -shuffle | -vet | -mod | -o | -exec) is_value=1 ;;
    -*profile | -covermode | -coverpkg | -*flags | -modfile | -outputdir | -overlay | -trace) is_value=1 ;;
    -*) ;;
    *) packages=1 ;;
  esac
done

# Turns -v output back into the usual: a test's log follows its FAIL line, and a named package that passes prints one
# line.
quiet() {
  awk -v packages="$packages" '
    function show(text) { if (packages) held = held text; else printf "%s", text }
    /^=== (RUN|CONT|NAME|PAUSE) / { test = $3; next }
    /^ *--- (PASS|SKIP): / { delete logs[$3]; test = ""; next }
    /^ *--- FAIL: / {
      indent = $0; sub(/-.*/, "", indent); show($0 "\n")
      count = split(logs[$3], lines, "\n")
      for (i = 1; i < count; i++) show(indent lines[i] "\n")
      delete logs[$3]; test = ""; next
    }
    /^    / && test != "" { logs[test] = logs[test] $0 "\n"; next }
    /^(ok  |\?   )\t/ { held = ""; print; fflush(); next }
    /^FAIL\t/ { printf "%s", held; held = test = ""; print; fflush(); next }
    /^panic: / { test = "" }
    { show($0 "\n") }
    END { printf "%s", held }'
}

if [ -n "$verbose" ]; then capture go cat go test "$@"; else capture go quiet go test -v "$@"; fi
