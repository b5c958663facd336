# The main process of a box. It ends the box once the host has left, or has been silent for too long.
mkdir -p "$box"
trap ': > "$box/over"' TERM INT
quiet=-60
limit=30
while [ ! -e "$box/over" ] && [ $quiet -lt $limit ]; do
  sleep 1
  quiet=$((quiet + 1))
  if [ -e "$box/busy" ]; then limit=600; else limit=30; fi
  if [ -s "$box/alive" ]; then : > "$box/alive"; quiet=0; fi
done
end_marked "$marker"
