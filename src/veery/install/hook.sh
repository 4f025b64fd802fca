# veery's hook, version 1. `veery setup` writes this file, and replaces any edit.
#
# An agent program's shell sources it, with an event on stdin and three arguments: the program's
# name, and the values of its pid variable and its config folder variable. It drops the event into
# the spool and sees to it that a watcher runs. As a rule, the only program that it starts is `cat`.
#
# With a fourth argument the event is a dialog, beside which veery waits for an answer to print.

veery=@VEERY@
most_files=2000
most_kilobytes=65536
trim_every=50

# Exit code 2 would block the agent, and any other but 0 would be shown to its user.
trap 'exit 0' EXIT
trap '' XFSZ
set +eu -C
umask 077

is_installed() {
    [ -x "$veery" ] && return
    veery=veery
    command -v veery >/dev/null
}

find_state() {
    case $VEERY_STATE_DIR in
    /*) state=$VEERY_STATE_DIR ;;
    '~' | '~/'*) state=$HOME${VEERY_STATE_DIR#?} ;;
    ?*) state=$PWD/$VEERY_STATE_DIR ;;
    *)
        case $XDG_STATE_HOME in
        /*) state=$XDG_STATE_HOME/veery ;;
        *) state=$HOME/.local/state/veery ;;
        esac
        ;;
    esac
}

# The format is that of veery.store.spool.
store() {
    [ -d "$state/spool" ] || mkdir -p "$state/spool" || return
    serial=0
    while [ -e "$state/spool/$1.$$.$serial" ]; do serial=$((serial + 1)); done
    file=$state/spool/$1.$$.$serial opened=
    {
        opened=1
        printf '%s\000' 1 "$PPID" "$2" "$TMUX_PANE" "$TMUX" "$3" && LC_ALL=C cat # loads no locale
    } >"$file" && return
    echo "veery: cannot write $file, so this event is lost" >&2
    [ -z "$opened" ] || rm -f "$file"
    return 1
}

# A tally of one byte for each event, since appends need no lock.
tally_is_full() {
    tally=
    printf . >>"$state/spool.tally" && read -r tally <"$state/spool.tally"
    [ "${#tally}" -ge "$trim_every" ] && true >|"$state/spool.tally"
}

drop_oldest() {
    set -- "$state"/spool/*
    [ $# -ge "$trim_every" ] || return
    (
        cd "$state/spool" && LC_ALL=C ls -kst |
            awk -v files="$most_files" -v kilobytes="$most_kilobytes" '
                $2 ~ /^[a-z0-9_-]+\.[0-9]+\.[0-9]+$/ {
                    kilobytes -= $1
                    if (kept++ && (kept > files || kilobytes < 0)) print $2
                }' | xargs rm -f --
    )
}

is_number() {
    case $1 in '' | 0* | *[!0-9]*) return 1 ;; esac
}

is_the_watcher() {
    read -r this_boot </proc/sys/kernel/random/boot_id && [ "$boot" = "$this_boot" ] || return
    read -r stat <"/proc/$pid/stat" || return
    set -- ${stat##*) }
    [ "$1" != Z ] && [ "${20}" = "$ticks" ]
}

# A shell reads byte by byte, which makes `is_the_watcher` dear. Its yes holds until the pid file or
# the process is replaced, which makes them newer than the stamp. A zombie has no folder.
is_vouched_for() {
    [ "$stamp" -nt "$state/watcher.pid" ] && [ "$stamp" -nt "/proc/$pid" ] && [ -e "/proc/$pid/cwd" ]
}

# The quick ways can be fooled, so they are left out whenever the tally is full.
watcher_lives() {
    read -r pid boot ticks <"$state/watcher.pid" && is_number "$pid" || return
    if [ "$ticks" = - ]; then # there is no /proc, and only veery can tell a reused pid
        [ -z "$thorough" ] && kill -0 "$pid"
        return
    fi
    stamp=$state/watcher.vouched
    [ -z "$thorough" ] && is_vouched_for && return
    is_the_watcher || return
    echo >|"$stamp"
    return 0
} 2>/dev/null

wake_watcher() {
    now=$(date +%s) tried=
    read -r tried 2>/dev/null <"$state/watcher.tried"
    is_number "$tried" && [ "$now" -ge "$tried" ] && [ "$now" -le $((tried + 10)) ] && return
    echo "$now" >|"$state/watcher.tried" || return
    "$veery" _wake </dev/null >/dev/null 2>&1 &
}

PATH=${PATH:+$PATH:}/usr/bin:/bin
find_state
if [ -n "$4" ]; then
    is_installed && "$veery" _hold_dialog "$1" "${2:-$PPID}" "$3" 2>/dev/null || cat >/dev/null
elif is_installed && store "$@"; then
    thorough=
    if tally_is_full; then
        thorough=1
        drop_oldest
    fi
    [ -e "$state/watcher.stopped" ] || watcher_lives || wake_watcher
else
    cat >/dev/null # or the agent would write into a closed pipe
fi
exit 0
