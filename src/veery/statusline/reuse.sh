# `veery statusline` writes this file, and replaces any edit.
#
# The status line's shell sources it, with the agent's JSON on stdin. If nothing has changed since
# the last line, it prints that again and exits, and has started only `cat`. Otherwise it puts the
# JSON back, and the command goes on to veery.

[ ! -t 0 ] && command -v cat >/dev/null || return

# The JSON is as it was, but for the digits of the agent's clock.
veery_same_input() {
    veery_digits=
    for veery_each in 0 1 2 3 4 5 6 7 8 9 10 11; do
        case $veery_input in "$1"$veery_digits"$2") return 0 ;; esac
        veery_digits=$veery_digits'[0-9]'
    done
    return 1
}

veery_older() {
    for veery_each; do [ "$veery_kept" -nt "$veery_each" ] && [ -e "$veery_each" ] || return; done
}

veery_absent() {
    for veery_each; do [ ! -e "$veery_each" ] || return; done
}

# A zombie has no folder.
veery_lives() {
    kill -0 "$1" 2>/dev/null && { [ -e "/proc/$1/cwd" ] || [ ! -e /proc/self ]; }
}

# Emptying the first file gives it the present time. The others are dated to when facts run out.
veery_in_time() {
    veery_now=$1
    true 2>/dev/null >|"$veery_now" && [ "$veery_now" -nt "$veery_kept" ] && shift || return
    for veery_each; do [ "$veery_each" -nt "$veery_now" ] || return; done
}

# The user's own command runs each time. If it hangs, the agent ends this shell, and the next
# refresh finds the mark and leaves the command to veery, which does not wait for it.
veery_same_output() {
    [ ! -s "$veery_kept.busy" ] && echo >|"$veery_kept.busy" || return
    VEERY_LINE_WRAPPED=$(VEERY_LINE= /bin/sh -c "$1" 2>/dev/null <<INPUT
$veery_input
INPUT
    )
    true >|"$veery_kept.busy"
    export VEERY_LINE_WRAPPED
    [ "$VEERY_LINE_WRAPPED" = "$2" ]
}

veery_input=$(LC_ALL=C exec cat) # cheaper than `read`, which takes a byte at a time
veery_each=
case $veery_input in *'"session_id":'*)
    veery_each=${veery_input#*\"session_id\":}
    veery_each=${veery_each#*\"}
    veery_each=${veery_each%%\"*}
    ;;
esac
case $veery_each in *[!A-Za-z0-9_-]*) veery_each= ;; esac
veery_kept=${veery_script%/*}/line-$veery_each.sh

unset VEERY_LINE_WRAPPED
export VEERY_LINE="1 line-$veery_each.sh $COLUMNS $CLAUDECODE $CLAUDE_CODE_SESSION_ID \
$XDG_CONFIG_HOME $VEERY_STATUSLINE_SEGMENTS,$VEERY_STATUSLINE_STYLE,$VEERY_STATUSLINE_LIMIT_PERCENT"
[ -r "$veery_kept" ] && command . "$veery_kept"
exec <<INPUT
$veery_input
INPUT
