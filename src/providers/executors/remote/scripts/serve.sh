# Answers the host's requests, one at a time. A request is `VERB SIZE` followed by that many bytes, and a reply is
# `EXIT_CODE SIZE` and its bytes. `put` sets the next `run`'s stdin. The blank lines on stderr are a heartbeat.
for tool in $tools; do
  command -v "$tool" > /dev/null || { echo "It has no $tool." >&2; exit 1; }
done
mkdir -p "$box" && cd "$box" && chmod 700 . && : > put || exit 1
while sleep 3; do echo >&2; done > /dev/null &
ticker=$!
while read -r verb size; do
  echo > alive
  code=0
  : > reply
  if [ "$verb" != ping ]; then
    : > busy
    head -c "$size" > "$verb"
    if [ "$verb" = run ]; then
      sh -e run < put > reply 2> log || { code=$?; cat log > reply; }
      : > run
      : > put
    fi
    rm busy
  fi
  echo "$code $(wc -c < reply)"
  cat reply
  echo > alive
done
: > over
kill $ticker
