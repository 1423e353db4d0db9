# Prints a folder's entries or a file's first bytes. files.rs reads the output.
# Arguments: an absolute path, the most bytes of a file to print, and the id of the container whose files are meant.
# Without an id, that is the container in which this runs.
fail() { echo "$1" >&2; exit "${2:-1}"; }

root=
if [ -n "$3" ]; then
  for process in /proc/[0-9]*; do
    if grep -qs "$3" "$process/cgroup"; then root=$process/root; break; fi
  done
  [ -n "$root" ] || fail "the debug container cannot see the processes of this container"
  [ -d "$root/." ] || fail "the debug container may not read the files of this container, which runs as another user"
fi

# The kernel would follow an absolute link to the debug container's own files, so links are followed here.
path=
rest=$1/
links=0
while [ -n "$rest" ]; do
  name=${rest%%/*}
  rest=${rest#*/}
  case $name in
    '' | .) continue ;;
    ..) path=${path%/*}; continue ;;
  esac
  if [ -n "$root" ] && [ -L "$root$path/$name" ]; then
    [ $((links += 1)) -le 40 ] || fail "$1: too many levels of symbolic links"
    target=$(readlink "$root$path/$name") || exit
    case $target in /*) path= ;; esac
    rest=$target/$rest
  else
    path=$path/$name
  fi
done
path=$root${path:-/}

if [ -d "$path" ]; then
  [ -r "$path" ] && cd "$path" || fail "$1: permission denied"
  command -v stat >/dev/null || fail "the container has no stat" 127
  folder=$1
  kind=folder
  set -- .* *
  # More names would not fit into the arguments of one command. `.` and `..` do not count.
  if [ $# -gt 10002 ]; then kind=partial; shift $(($# - 10000)); fi
  printf '%s\0%s\0' $kind "$path"
  # A pattern that matches nothing is an error, which does not matter. No name has a slash, so one ends each entry.
  stat -c '%f %s %Y %n/' -- "$@" 2>/dev/null
  [ $? -le 1 ] || fail "$folder has too many entries to list"
elif [ -f "$path" ]; then
  [ -r "$path" ] || fail "$1: permission denied"
  printf 'file\0%s\0' "$path"
  head -c "$2" <"$path"
elif [ -e "$path" ]; then
  fail "$1 is a device, a pipe or a socket"
else
  fail "$1 does not exist, or is in a folder that the container's user may not enter" 2
fi
