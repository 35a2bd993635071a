#!/bin/bash
# The cache is private, follows content and options, and survives races, kills and a full disk.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/run.sh"
need strace script

build_app -g
objcopy --only-keep-debug app/lib/libplugin.so plugin.debug
strip app/lib/libplugin.so
objcopy --add-gnu-debuglink=plugin.debug app/lib/libplugin.so
host=(app/bin/host open=libplugin.so)
# expect_plugin cached|rewritten [OPTION...]
expect_plugin() {
    expect_status 0 "$postsan" run -v "${@:2}" -- "${host[@]}"
    expect_text err "/libplugin.so: checked: .*\\($1\\)"
}

(umask 0 && expect_plugin rewritten)
expect_equal "$(stat -c %a "$cache" "$cache/.." | xargs)" '700 700'
chmod 777 "$cache"
touch app/lib/libplugin.so
expect_plugin cached --jobs 1
expect_equal "$(stat -c %a "$cache")" 700
expect_plugin rewritten --checks writes
echo 'fun:heap_at' >list
expect_plugin rewritten --ignorelist list
expect_status 0 "$postsan" run --ignorelist list -- "${host[@]}" heap_at=4
echo 'fun:score_at' >list
expect_finding heap-buffer-overflow --ignorelist list -- "${host[@]}" heap_at=4
cp plugin.debug app/lib
expect_plugin rewritten
rm app/lib/plugin.debug
expect_plugin cached

# Other bytes with the same size and date.
touch -r app/lib/libplugin.so date
offset=$(grep -abo 'GCC: ' app/lib/libplugin.so | head -n 1 | cut -d: -f1)
printf g | dd of=app/lib/libplugin.so bs=1 seek="$offset" conv=notrunc status=none
touch -r date app/lib/libplugin.so
expect_plugin rewritten

# Damage is noticed and mended.
for damage in 'truncate -s 4096' 'shred -n 0 -z -x' rm; do
    for name in 'lib*' host .verdict 'postsan-audit-*'; do
        copies "$name" | xargs -d '\n' -n 1 sh -c "$damage \"\$0\""
        ASAN_OPTIONS=symbolize=0 expect_finding heap-buffer-overflow -- "${host[@]}" heap_at=4
    done
done

expect_status 0 "$postsan" run --clear-cache
expect_equal "$(find "$cache" -mindepth 1 ! -name 'postsan-audit-*')" ''
for job in {1..6}; do
    "$postsan" run -v -- "${host[@]}" score_at=1 >"race$job.out" 2>"race$job.err" &
done
for job in {1..6}; do
    wait -n
done
expect_equal "$(cat race*.out | grep -c 'score_at: 1')" 6
expect_equal "$(find "$cache" -mindepth 2 -printf '%f\n' | sort | xargs)" \
    '.verdict .verdict host libplugin.so'

# Runs that evict each other's copies all the time still check everything.
for job in 1 2 3 4; do
    head -c 700000 /dev/urandom >filler
    objcopy --add-section .filler=filler app/lib/libplugin.so "big$job.so"
done
for job in 1 2 3 4; do
    ASAN_OPTIONS=symbolize=0 "$postsan" run --cache-size 1 -- app/bin/host "open=./big$job.so" close \
        "open=./big$((job % 4 + 1)).so" heap_at=4 >/dev/null 2>"crowd$job.err" &
    "$postsan" run --clear-cache
done
wait
expect_equal "$(cat crowd*.err | grep -c 'ERROR: AddressSanitizer: heap-buffer-overflow')" 4
expect_no_text <(cat crowd*.err) warning

# What a running program uses stays, so its report still has names.
expect_finding heap-buffer-overflow -- "${host[@]}" "shell='$postsan' run --clear-cache" heap_at=4
expect_text err '#0 .* in heap_at '
expect_status 0 "$postsan" run -- app/bin/host "shell='$postsan' run --clear-cache" open=libplugin.so
expect_no_text err .

# A rewrite that is killed, or finds the disk full, costs only this run's checks of that file.
traced() {
    ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e "trace=${1%%:*}" -e "inject=$1" \
        "$postsan" run -- "${host[@]}" score_at=1
}
for fault in pwrite64:error=ENOSPC:when=2+ linkat:error=ENOSPC fsync:signal=KILL linkat:signal=KILL; do
    rm -r "$cache"
    expect_status 0 traced $fault
    expect_text out 'score_at: 1'
    expect_text err 'host: runs as it is: .*(No space left|Killed)'
    expect_text err 'libplugin.so: runs as it is: .*(No space left|Killed)'
    ASAN_OPTIONS=symbolize=0 expect_finding heap-buffer-overflow -- "${host[@]}" heap_at=4
done

# Libraries that were made ready for ASan must not run without it.
gcc -O2 -D_GNU_SOURCE "$objects/run/host.c" -Wl,--no-as-needed,-rpath,"$PWD/app/lib" -Lapp/lib -lplugin -o needy
expect_status 0 "$postsan" run ./needy
entry=$(dirname "$(copies needy)")
rm -r "$entry"
touch "$entry"
expect_status 0 "$postsan" run ./needy open=libplugin.so heap_at=1
expect_text err 'needy: runs as it is'

# The entries that were used longest ago go first.
rm -r "$cache"
for name in first second third; do
    cp app/bin/host $name
    head -c 400000 /dev/urandom >filler
    objcopy --add-section .filler=filler $name
done
for name in first second first third; do
    expect_status 0 "$postsan" run --cache-size 1 ./$name
done
expect_equal "$(find "$cache" -mindepth 2 ! -name '.*' -printf '%f\n' | sort | xargs)" 'first third'

# A terminal shows progress while another process holds up the rewrite.
entry=$(dirname "$(copies third)")
rm "$entry/third"
exec {lock}<"$entry"
flock "$lock"
TERM=xterm script -qfec "'$postsan' run ./third" typescript >/dev/null {lock}<&- &
until grep -qs 'rewriting file 1 of 1' typescript; do
    kill -0 $!
    sleep 0.1
done
exec {lock}<&-
wait $!

if ((EUID == 0)); then
    chown 12345 "$cache"
    expect_refusal 'not a folder of your own' run true
fi
