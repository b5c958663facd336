# Prints a git tree of the files here, including ignored ones but not packages or caches. Extra paths come from stdin.
snapshot() {
  {
    cat
    git ls-files -z
    find . \( -name .git -o -name node_modules -o -name __pycache__ -o -name '.*_cache' -o -name .gradle -o -name .tox \
      -o -type d \( -name .venv -o -name venv \) -o -type d -name target -exec test -e '{}/CACHEDIR.TAG' ';' \) -prune \
      -o \( -type f -o -type l \) -print0
  } | git update-index -z --add --remove --replace --stdin
  git write-tree
}
